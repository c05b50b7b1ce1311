# Two 3 x 3 filters in a row, which need only line buffers.
name: pipeline
parameters: {H: 9, W: 41}
assume: H >= 5 and W >= 5
type: i32
inputs:
  - x[i,j] for 0 <= i < H and 0 <= j < W
outputs: [z]
equations:
  - y[i,j] = x[i-1,j-1] - x[i-1,j+1] + 3 * x[i,j] + x[i+1,j-1] ^ x[i+1,j+1]
      for 1 <= i < H-1 and 1 <= j < W-1
  - z[i,j] = y[i-1,j] + 2 * y[i,j-1] - y[i,j+1] + 5 * y[i+1,j] for 2 <= i < H-2 and 2 <= j < W-2
mappings:
  streaming:
    schedule: &streaming
      y[i,j]: [i, j, 0]
      z[i,j]: [i+1, j, 1]
    broadcast: lazy
    results: send
  columns:
    schedule: *streaming
    allocation: &by-pixel
      y[i,j]: [i, j]
      z[i,j]: [i, j]
    grid: [1, 3]
    fold: [block, block]
    broadcast: lazy
    results: send
  whole-frames:
    schedule:
      y[i,j]: [0]
      z[i,j]: [1]
    allocation: *by-pixel
    grid: [2, 2]
    fold: [block, block]
