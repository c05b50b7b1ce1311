# Forward substitution: solves L x = b for a lower triangular L.
name: trisolve
parameters: {N: 16}
inputs:
  - L[i,j] for 0 <= j <= i < N
  - b[i] for 0 <= i < N
outputs: [x]
equations:
  - r[i] = b[i] for 0 <= i < N
  - r[i] -= L[i,j] * x[j] for 0 <= j < i < N
  - x[i] = r[i] / L[i,i] for 0 <= i < N
mappings:
  # Row after row. No key names the terms, so they follow one another within the time of r[i].
  by-rows:
    schedule:
      r[i]: [2i]
      x[i]: [2i+1]
    broadcast: lazy
  # Each x[j] is broadcast once, and all rows below take it in the same step.
  by-columns:
    schedule:
      x[j]: [2j]
      r[i,j]: [2j+1]
    allocation:
      r[i]: [i]
      x[i]: [i]
    grid: [4]
    fold: [cyclic]
    broadcast: lazy
    results: send
