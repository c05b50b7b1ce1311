# A strided one-dimensional convolution over C channels, as in a keyword spotter's first layer.
# The stride multiplies an index, so it is fixed; try --set S=3.
name: strided-conv
parameters: {N: 12, F: 4}
fixed: {S: 2, K: 3, C: 2}
type: i8
types: {A: i32, bias: i32}
inputs:
  - x[t,c] for 0 <= t < S*(N-1)+K and 0 <= c < C
  - w[f,k,c] for 0 <= f < F and 0 <= k < K and 0 <= c < C
  - bias[f] for 0 <= f < F
constants: [w, bias]
outputs: [y]
equations:
  - A[n,f] = bias[f] for 0 <= n < N and 0 <= f < F
  - A[n,f] += w[f,k,c] * x[S*n+k,c] for 0 <= n < N and 0 <= f < F and 0 <= k < K and 0 <= c < C
  - y[n,f] = sat_i8(max(A[n,f], 0) >> 7) for 0 <= n < N and 0 <= f < F
mappings:
  # Each sample is broadcast once, and each processor applies its own filter.
  filter-per-processor:
    schedule:
      A[n,f,k,c]: [n, C*k+c]
      y[n,f]: [n, C*K]
    allocation:
      A[n,f]: [f]
      y[n,f]: [f]
    broadcast: lazy
    results: send
