# The Sobel edge detector on an 8-bit image, in separable form, with black beyond the border.
name: edges
parameters: {H: 8, W: 12}
type: i16
types: {p: u8, e: u8}
inputs:
  - p[y,x] for 0 <= y < H and 0 <= x < W
outside: {p: 0, S: 0, D: 0}
outputs: [e]
equations:
  - S[y,x] = p[y-1,x] + 2*p[y,x] + p[y+1,x] for 0 <= y < H and 0 <= x < W
  - D[y,x] = p[y+1,x] - p[y-1,x] for 0 <= y < H and 0 <= x < W
  - e[y,x] = sat_u8(abs(S[y,x+1] - S[y,x-1]) + abs(D[y,x-1] + 2*D[y,x] + D[y,x+1]))
      for 0 <= y < H and 0 <= x < W
mappings:
  # In the camera's order, with two lines of pixels in memory.
  line-buffer:
    schedule:
      S[y,x]: [y, x]
      D[y,x]: [y, x]
      e[y,x]: [y, x+2]
    broadcast: lazy
    results: send
