# A narrowband beamformer in Q15: B beams from M complex channels, with the weights in flash.
name: beamformer
parameters: {N: 6, M: 8, B: 4}
type: i16
types: {Sr: i32, Si: i32}
inputs:
  - xr[n,m] for 0 <= n < N and 0 <= m < M
  - xi[n,m] for 0 <= n < N and 0 <= m < M
  - wr[b,m] for 0 <= b < B and 0 <= m < M
  - wi[b,m] for 0 <= b < B and 0 <= m < M
constants: [wr, wi]
outputs: [yr, yi]
equations:
  - Sr[n,b] += wr[b,m]*xr[n,m] + wi[b,m]*xi[n,m] for 0 <= n < N and 0 <= b < B and 0 <= m < M
  - Si[n,b] += wr[b,m]*xi[n,m] - wi[b,m]*xr[n,m] for 0 <= n < N and 0 <= b < B and 0 <= m < M
  - yr[n,b] = sat_i16(Sr[n,b] / 32768) for 0 <= n < N and 0 <= b < B
  - yi[n,b] = sat_i16(Si[n,b] / 32768) for 0 <= n < N and 0 <= b < B
mappings:
  # Each sample is broadcast once, and used at once.
  beam-per-core:
    schedule: {"Sr[n,b,m]": [n, m], "Si[n,b,m]": [n, m], "yr[n,b]": [n, M], "yi[n,b]": [n, M]}
    allocation: {"Sr[n,b]": [b], "Si[n,b]": [b], "yr[n,b]": [b], "yi[n,b]": [b]}
    broadcast: lazy
    results: send
