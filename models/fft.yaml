# Pease's constant-geometry FFT of 2H points in S stages, for 2H = 2^S. Every stage pairs k with
# k+H, so the subscripts are affine. The result is in bit-reversed order. The twiddle factor
# (wr + j wi)[s,k] is exp(-j pi m / H), where m is k with its lowest s bits cleared.
name: fft
parameters: {H: 8, S: 4}
type: f32
inputs:
  - xr[k] for 0 <= k < 2H
  - xi[k] for 0 <= k < 2H
  - wr[s,k] for 0 <= s < S and 0 <= k < H
  - wi[s,k] for 0 <= s < S and 0 <= k < H
constants: [wr, wi]
outputs: [yr, yi]
equations:
  - R[0,k] = xr[k] for 0 <= k < 2H
  - I[0,k] = xi[k] for 0 <= k < 2H
  - R[s+1,2k] = R[s,k] + R[s,k+H] for 0 <= s < S and 0 <= k < H
  - I[s+1,2k] = I[s,k] + I[s,k+H] for 0 <= s < S and 0 <= k < H
  - R[s+1,2k+1] = (R[s,k] - R[s,k+H]) * wr[s,k] - (I[s,k] - I[s,k+H]) * wi[s,k]
      for 0 <= s < S and 0 <= k < H
  - I[s+1,2k+1] = (R[s,k] - R[s,k+H]) * wi[s,k] + (I[s,k] - I[s,k+H]) * wr[s,k]
      for 0 <= s < S and 0 <= k < H
  - yr[k] = R[S,k] for 0 <= k < 2H
  - yi[k] = I[S,k] for 0 <= k < 2H
mappings:
  # A processor for each butterfly, and a step for each stage.
  butterflies:
    schedule:
      R[s,k]: [s]
      I[s,k]: [s]
      yr[k]: [S+1]
      yi[k]: [S+1]
    allocation:
      R[s,k]: [floor(k/2)]
      I[s,k]: [floor(k/2)]
      yr[k]: [floor(k/2)]
      yi[k]: [floor(k/2)]
    broadcast: lazy
    results: send
