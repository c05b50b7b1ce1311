# An int8 block of MobileNet: a padded 3x3 depthwise convolution, then a pointwise one.
name: depthwise
parameters: {H: 4, W: 4, C: 2, K: 2}
type: i32
types: {x: i8, wd: i8, wp: i8, zp: i8, D: i8, y: i8}
inputs:
  - x[h,w,c] for 0 <= h < H and 0 <= w < W and 0 <= c < C
  - wd[c,r,s] for 0 <= c < C and 0 <= r < 3 and 0 <= s < 3
  - wp[k,c] for 0 <= k < K and 0 <= c < C
  - bd[c] for 0 <= c < C
  - md[c] for 0 <= c < C
  - bp[k] for 0 <= k < K
  - mp[k] for 0 <= k < K
  - zp
constants: [wd, wp, bd, md, bp, mp, zp]
outside: {x: zp}
outputs: [y]
equations:
  - A[h,w,c] += wd[c,r,s] * (x[h+r-1,w+s-1,c] - zp)
      for 0 <= h < H and 0 <= w < W and 0 <= c < C and 0 <= r < 3 and 0 <= s < 3
  - D[h,w,c] = sat_i8(((A[h,w,c] + bd[c]) * md[c] + (1 << 30)) / (1 << 31) + zp)
      for 0 <= h < H and 0 <= w < W and 0 <= c < C
  - P[h,w,k] += wp[k,c] * (D[h,w,c] - zp) for 0 <= h < H and 0 <= w < W and 0 <= k < K and 0 <= c < C
  - y[h,w,k] = sat_i8(((P[h,w,k] + bp[k]) * mp[k] + (1 << 30)) / (1 << 31) + zp)
      for 0 <= h < H and 0 <= w < W and 0 <= k < K
mappings:
  # Both layers at one pixel before the next, so D is never more than a pixel's channels.
  fused:
    schedule: {"A[h,w,c,r,s]": [h, w, 3r+s], "D[h,w,c]": [h, w, 9], "P[h,w,k,c]": [h, w, 10+c], "y[h,w,k]": [h, w, 10+C]}
    broadcast: lazy
    results: send
