# Windows that slide up by two and down by one, so that rings turn both ways and by strides.
name: rings
parameters: {N: 37, K: 70}
type: i64
inputs:
  - x[n] for 0 <= n < 3*N + 2*K
  - y[n] for -K <= n < N
outputs: [r]
equations:
  - s[n,-1] = n for 0 <= n < N
  - s[n,k] = 3 * s[n,k-1] + x[3*n+2*k] - y[n-k] for 0 <= n < N and 0 <= k < K
  - r[n] = s[n,K-1] for 0 <= n < N
mappings:
  streaming:
    schedule:
      s[n,k]: [n, k]
      r[n]: [n, K]
    broadcast: lazy
    results: send
