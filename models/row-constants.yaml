# Example 5.3 of Faber's thesis: every term is the same along a row. Try `pare lccp` on it.
name: row-constants
parameters: {N: 32}
inputs:
  - A[i] for 1 <= i <= N
  - B[i] for 1 <= i <= N
  - C[i] for 1 <= i <= N
outputs: [D, E]
equations:
  - D[i,j] = A[i] * B[i] + sqrt(C[i]) for 1 <= i <= N and 1 <= j <= N
  - E[i,j] = sin(A[i] * B[i]) for 1 <= i <= N and 1 <= j <= N
mappings:
  by-rows:
    schedule: &by-rows
      D[i,j]: [i, j]
      E[i,j]: [i, j]
    broadcast: lazy
    results: send
  block-2x2:
    schedule: *by-rows
    allocation:
      D[i,j]: [i, j]
      E[i,j]: [i, j]
    grid: [2, 2]
    fold: [block, block]
    broadcast: lazy
    results: send
