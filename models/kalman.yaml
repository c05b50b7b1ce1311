# One tick of a Kalman filter's covariance: P' = F P F^T + Q, then a scalar measurement.
name: kalman
parameters: {N: 6}
type: f32
inputs:
  - P[i,j] for 0 <= j <= i < N
  - F[i,j] for 0 <= i < N and 0 <= j < N
  - Q[i] for 0 <= i < N
  - H[i] for 0 <= i < N
  - R
constants: [F, Q, H]
state: {P: Pn}
outputs: [Pn]
equations:
  - T[i,j] += F[i,k] * P[max(k,j),min(k,j)] for 0 <= i < N and 0 <= j < N and 0 <= k < N
  - U[i,i] = Q[i] for 0 <= i < N
  - U[i,j] += T[i,k] * F[j,k] for 0 <= j <= i < N and 0 <= k < N
  - V[i] += U[max(i,k),min(i,k)] * H[k] for 0 <= i < N and 0 <= k < N
  - S = R
  - S += H[k] * V[k] for 0 <= k < N
  - G[i] = V[i] / S for 0 <= i < N
  - Pn[i,j] = U[i,j] - G[i] * V[j] for 0 <= j <= i < N
mappings:
  # Four nodes share the rows, which stay there from tick to tick. Node 0 has the sensor.
  rows-cyclic:
    schedule: {"T[i,j]": [0], "U[i,j]": [1], "V[i]": [2], S: [3], "G[i]": [4], "Pn[i,j]": [5]}
    allocation: {R: [0], "T[i,j]": [i], "U[i,j]": [i], "V[i]": [i], S: [0], "G[i]": [i], "Pn[i,j]": [i]}
    grid: [4]
    fold: [cyclic]
