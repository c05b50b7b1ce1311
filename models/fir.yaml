# A Q15 FIR filter on a block of samples, with silence before the first.
name: fir
parameters: {N: 32, K: 8}
type: i16
types: {S: i32}
inputs:
  - x[n] for 0 <= n < N
  - w[k] for 0 <= k < K
constants: [w]
outputs: [y]
equations:
  - S[n] += w[k] * x[n-k] for 0 <= n < N and 0 <= k < K and k <= n
  - y[n] = sat_i16(S[n] >> 15) for 0 <= n < N
mappings:
  # One sample at a time. The processor holds the last K samples.
  stream:
    schedule:
      S[n,k]: [n, k]
      y[n]: [n, K]
    broadcast: lazy
    results: send
  # The transposed form: a processor for each tap, and the partial sums move along them.
  tap-per-processor:
    schedule:
      S[n,k]: [n+k]
      y[n]: [n+K]
    allocation:
      S[n,k]: [k]
      y[n]: [K-1]
    broadcast: lazy
    results: send
