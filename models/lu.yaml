# LU decomposition without pivoting: a = L U, where L has ones on its diagonal.
name: lu
parameters: {N: 16}
inputs:
  - a[i,j] for 0 <= i < N and 0 <= j < N
outputs: [L, U]
equations:
  # B is a, less what the earlier rows and columns explain. The first equation starts each sum.
  - B[i,j] = a[i,j] for 0 <= i < N and 0 <= j < N
  - B[i,j] -= L[i,k] * U[k,j] for 0 <= k < i < N and k < j < N
  - U[i,j] = B[i,j] for 0 <= i <= j < N
  - L[i,j] = B[i,j] / U[j,j] for 0 <= j < i < N
mappings:
  # Right-looking: step k updates all that is left. Cyclic rows keep the load even as it shrinks.
  cyclic-rows:
    schedule:
      U[i,j]: [i, 0]
      L[i,j]: [j, 1]
      B[i,j,k]: [k, 2]
    allocation:
      B[i,j]: [i]
      U[i,j]: [i]
      L[i,j]: [i]
    grid: [4]
    fold: [cyclic]
    broadcast: {default: eager, a: lazy}
    results: send
