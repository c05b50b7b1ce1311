# yaml-language-server: $schema=.pare-schemas/model.schema.json
#
# A model to start from: T passes of a smoothing filter over N samples. With this file's name
# in the place of model.yaml, try:
#
#   pare analyze model.yaml --set N=100000      each mapping's memory and bus traffic
#   pare check model.yaml --target can          whether each fits; `pare targets` lists devices
#   pare explore model.yaml --target can        a search for better mappings
#   pare generate model.yaml --target can --mapping four-nodes -o program
#   make -C program check                       the C program against the equations

# The integer sizes, with the values that hold unless --set gives others.
parameters: {N: 256, T: 8}

# The equations and mappings are checked at every size that meets this.
assume: N >= 3 and T >= 1

# The type of every variable: i8 u8 i16 u16 i32 u32 i64 u64 f32 f64. `types` lists exceptions.
type: i16

# Inputs come from a host, and outputs are the results.
inputs:
  - x[i] for 0 <= i < N
outputs: [y]

# Each element is defined once, so what a loop would overwrite gets one more subscript, here t.
# Subscripts and conditions are affine. A sum is written `s[i] += a[i,j] for ...`.
equations:
  - A[0,i] = x[i] for 0 <= i < N
  - A[t,i] = (A[t-1,i-1] + 2*A[t-1,i] + A[t-1,i+1]) / 4 for 1 <= t <= T and 0 < i < N-1
  - A[t,i] = A[t-1,i] for 1 <= t <= T and (i = 0 or i = N-1)
  - y[i] = A[T,i] for 0 <= i < N

# A mapping says when and where each element is computed. pare compares all that are here.
mappings:
  # Without an allocation there is one processor. It streams: each pass trails the one before.
  stream:
    # Times compare like words in a dictionary. A value must come after all that it reads.
    schedule:
      A[t,i]: [i+t, t]
      y[i]: [i+T, T+1]
    broadcast: lazy # send a value when it is first read; `eager` sends it once it exists
    results: send # to the host at once; `keep` holds them until the end

  four-nodes:
    schedule:
      A[t,i]: [t]
      y[i]: [T+1]
    # A processor for each sample, folded onto four real ones in runs of neighbours.
    allocation:
      A[t,i]: [i]
      y[i]: [i]
    grid: [4]
    fold: [block] # or `cyclic`, which deals them out in turn
