# The model whose data files are fuzzed: an input of each kind, and the operations that can overflow.
types: {a: i8, b: u16, c: i64, d: u64, f: f32, p: i64, q: u64, r: i8}
inputs:
  - a
  - b
  - c[i] for -1 <= i < 1
  - d
  - f
  - m[i,j] for 1 <= j <= i <= 2
outputs: [p, q, r, s]
equations:
  - p = c[-1] * c[0] + c[-1] / c[0] + c[-1] % c[0] + (c[0] << a) - abs(c[-1] >> b)
  - q = u64(m[1,1]) + sat_u64(f) + d / b + u64(i32(f)) + floor(c[0] / 3)
  - r = sat_i8(-c[0]) + sat_i8(d) + i8(round(m[2,1]))
  - s = pow(m[2,2], f) + min(f, d) + f32(m[1,1])
