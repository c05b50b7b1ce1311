# QR decomposition by modified Gram-Schmidt: a = Q R, with orthonormal columns in Q.
name: qr
parameters: {M: 12, N: 8}
assume: M >= N >= 1
inputs:
  - a[i,j] for 0 <= i < M and 0 <= j < N
outputs: [Q, R]
equations:
  # V[i,j,k] is column j, made orthogonal to the first k columns of Q.
  - V[i,j,0] = a[i,j] for 0 <= i < M and 0 <= j < N
  - V[i,j,k] = V[i,j,k-1] - Q[i,k-1] * R[k-1,j] for 0 <= i < M and 1 <= k <= j < N
  - S[k] += V[i,k,k] * V[i,k,k] for 0 <= k < N and 0 <= i < M
  - R[k,k] = sqrt(S[k]) for 0 <= k < N
  - Q[i,k] = V[i,k,k] / R[k,k] for 0 <= i < M and 0 <= k < N
  - R[k,j] += Q[i,k] * V[i,j,k] for 0 <= k < j < N and 0 <= i < M
mappings:
  # A column stays on one processor, so that only the columns of Q cross the bus.
  columns:
    schedule:
      V[i,j,k]: [k, 0, 0]
      S[k,i]: [k, 1, i]
      R[k,k]: [k, 2, 0]
      Q[i,k]: [k, 3, 2i]
      R[k,j,i]: [k, 3, 2i+1]
    allocation:
      V[i,j,k]: [j]
      S[k]: [k]
      Q[i,k]: [k]
      R[k,j]: [j]
    broadcast: {default: eager, a: lazy}
    results: send
