# Example 1 of Faber, Griebl and Lengauer, "Loop-Carried Code Placement": both equations compute
# the same power, and on the diagonal the same sum. Try `pare lccp` on it.
name: powers
parameters: {N: 64}
inputs:
  - A[i] for 1 <= i <= N+1
  - B[j] for 1 <= j <= N
  - C[i,j] for 1 <= i <= N+1 and 1 <= j <= N+1
outputs: [D, E]
equations:
  - D[i,j] = pow(A[i], B[j]) + C[i,i] for 1 <= i <= N+1 and 1 <= j <= N
  - E[i,j] = pow(A[i], B[j]) + C[i,j] for 1 <= i <= N+1 and 1 <= j <= N
mappings:
  by-rows:
    schedule:
      D[i,j]: [i, j]
      E[i,j]: [i, j]
    broadcast: lazy
    results: send
  rows-on-4:
    schedule:
      D[i,j]: [floor(i/4), j]
      E[i,j]: [floor(i/4), j]
    allocation:
      D[i,j]: [i mod 4]
      E[i,j]: [i mod 4]
    broadcast: lazy
    results: send
