# Gauss-Seidel sweeps along a rod whose ends are held at 0. Each point takes its left neighbour's
# new value and its right neighbour's old one.
name: seidel
parameters: {N: 16, T: 6}
type: f32
inputs:
  - u[i] for 0 <= i < N
outside: {U: 0}
outputs: [v]
equations:
  - U[0,i] = u[i] for 0 <= i < N
  - U[t,i] = 0.5 * (U[t,i-1] + U[t-1,i+1]) for 1 <= t <= T and 0 <= i < N
  - v[i] = U[T,i] for 0 <= i < N
mappings:
  # A processor for each sweep, two points behind the one before it. None holds the whole rod.
  sweep-per-processor:
    schedule:
      U[t,i]: [2t+i]
      v[i]: [2T+i+1]
    allocation:
      U[t,i]: [t]
      v[i]: [T]
    broadcast: lazy
    results: send
