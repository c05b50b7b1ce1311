# Example 5.4 of Faber's thesis, from a simulation of colliding black holes. The terms in Y repeat
# along each row, and the two boundary rows are constant. Try `pare lccp` on it.
name: black-hole
parameters: {NY: 32, NZ: 32}
assume: NY >= 1 and NZ >= 0
inputs:
  - Y[j] for 1 <= j < NY
  - GY[j,k] for 1 <= j < NY and 0 <= k <= NZ
  - GYY[j,k] for 1 <= j < NY and 0 <= k <= NZ
  - GZZ[j,k] for 1 <= j < NY and 0 <= k <= NZ
  - gms
  - gs
  - gmn
  - gn
  - dz
outputs: [L]
equations:
  - L[0,k] = -4.0 * (gms - gs) / (dz * dz) for 0 <= k <= NZ
  - L[NY,k] = -4.0 * (gmn - gn) / (dz * dz) for 0 <= k <= NZ
  - L[j,k] = -((1.0 - Y[j]) * (1.0 - Y[j]) * GYY[j,k] - 2.0 * Y[j] * GY[j,k]
      + GZZ[j,k] / (1.0 - Y[j] * Y[j])) for 1 <= j < NY and 0 <= k <= NZ
mappings:
  by-rows:
    schedule:
      L[j,k]: [j, k]
    broadcast: lazy
    results: send
  columns-on-4:
    schedule:
      L[j,k]: [j, floor(k/4)]
    allocation:
      L[j,k]: [k mod 4]
    broadcast: lazy
    results: send
