# Smith and Waterman's dynamic program: the best score of a local alignment of two DNA sequences.
# The bases are numbered from 0 to 3, and select the score of a pair from a table.
name: alignment
parameters: {M: 12, N: 10}
fixed: {GAP: 2}
type: i16
types: {a: u8, b: u8, score: i8}
inputs:
  - a[i] for 0 <= i < M
  - b[j] for 0 <= j < N
  - score[p,q] for 0 <= p < 4 and 0 <= q < 4
constants: [score]
outside: {H: 0}
outputs: [best]
equations:
  - H[i,j] = max(0, H[i-1,j-1] + score[a[i], b[j]], H[i-1,j] - GAP, H[i,j-1] - GAP)
      for 0 <= i < M and 0 <= j < N
  - R[i] max= H[i,j] for 0 <= i < M and 0 <= j < N
  - best max= R[i] for 0 <= i < M
mappings:
  # A processor for each base of a. An anti-diagonal is one step.
  wavefront:
    schedule:
      H[i,j]: [i+j]
      R[i,j]: [i+j+1]
      best[i]: [i+N+1]
    allocation:
      H[i,j]: [i]
      R[i]: [i]
      best[i]: [i]
    broadcast: lazy
