# Floyd and Warshall's shortest paths between all pairs of N nodes.
name: shortest-paths
parameters: {N: 12}
type: i32
inputs:
  - w[i,j] for 0 <= i < N and 0 <= j < N
outputs: [d]
equations:
  # D[i,j,k] is the shortest way from i to j through nodes below k.
  - D[i,j,0] = w[i,j] for 0 <= i < N and 0 <= j < N
  - D[i,j,k] = min(D[i,j,k-1], D[i,k-1,k-1] + D[k-1,j,k-1]) for 0 <= i < N and 0 <= j < N and 1 <= k <= N
  - d[i,j] = D[i,j,N] for 0 <= i < N and 0 <= j < N
mappings:
  # Each step broadcasts one row.
  rows:
    schedule:
      D[i,j,k]: [k]
      d[i,j]: [N+1]
    allocation:
      D[i,j,k]: [i]
      d[i,j]: [i]
    grid: [4]
    fold: [block]
    broadcast: {default: eager, w: lazy}
    results: send
