# Arrays of three types, of which the first and the last are never live together.
name: stages
parameters: {N: 40}
types: {x: f64, a: i16, b: f32}
inputs:
  - x[i] for 0 <= i < N
outputs: [b]
equations:
  - a[i] = 100 * x[N-1-i] for 0 <= i < N
  - b[i] = a[i] - a[N-1-i] / 3.0 for 0 <= i < N
mappings:
  in-turn:
    schedule:
      a[i]: [0]
      b[i]: [1]
