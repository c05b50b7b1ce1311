# Kernels of the kinds that firmware has. Each is measured in some of the formats in cases.py, which
# also give the type of `sums`, and what stands for NARROW<sum>.
moving-average:
  inputs: ["x[n] for 0 <= n < 266"]
  sums: [S]
  equations: ["S[n] += x[n+k] for 0 <= n < 256 and 0 <= k < 11", "y[n] = S[n] / 11 for 0 <= n < 256"]
correlation:
  inputs: ["x[n] for 0 <= n < 120", "z[n] for 0 <= n < 120"]
  sums: [S]
  equations: ["S[l] += x[n] * z[n-l] for 0 <= l < 24 and l <= n < 120", "y[l] = NARROW<S[l]> for 0 <= l < 24"]
interpolator:
  inputs: ["x[n] for 0 <= n < 69", "w[p,k] for 0 <= p < 3 and 0 <= k < 6"]
  constants: [w]
  sums: [S]
  equations:
    - S[n,p] += w[p,k] * x[n+k] for 0 <= n < 64 and 0 <= p < 3 and 0 <= k < 6
    - y[3n+p] = NARROW<S[n,p]> for 0 <= n < 64 and 0 <= p < 3
symmetric-fir:
  inputs: ["x[n] for 0 <= n < 214", "w[k] for 0 <= k < 7"]
  constants: [w]
  sums: [S]
  equations:
    - S[n] += w[k] * (x[n+k] + x[n+14-k]) for 0 <= n < 200 and 0 <= k < 7
    - y[n] = NARROW<S[n]> for 0 <= n < 200
leaky-integrator:
  inputs: ["x[n,c] for 0 <= n < 100 and 0 <= c < 3"]
  equations:
    - y[0,c] = x[0,c] for 0 <= c < 3
    - y[n,c] = y[n-1,c] + (x[n,c] - y[n-1,c]) / 10 for 1 <= n < 100 and 0 <= c < 3
median:
  inputs: ["x[n] for 0 <= n < 302"]
  equations: ["y[n] = max(min(x[n], x[n+1]), min(max(x[n], x[n+1]), x[n+2])) for 0 <= n < 300"]
mixer:
  inputs: ["x[n] for 0 <= n < 128", "w[n] for 0 <= n < 16"]
  constants: [w]
  complex: [x, w, y]
  equations: ["y[n] = NARROW<x[n] * w[n mod 16]> for 0 <= n < 128"]
goertzel:
  inputs: ["x[n] for 0 <= n < 100", "w[f] for 0 <= f < 8"]
  constants: [w]
  equations:
    - s[f,n] = 0 for 0 <= f < 8 and -2 <= n < 0
    - s[f,n] = x[n] + NARROW<w[f] * s[f,n-1]> - s[f,n-2] for 0 <= f < 8 and 0 <= n < 100
    - y[f] = NARROW<s[f,99] * s[f,99] + s[f,98] * s[f,98]> for 0 <= f < 8
haar:
  inputs: ["x[n] for 0 <= n < 256"]
  equations:
    - a[n] = (x[2n] + x[2n+1]) / 2 for 0 <= n < 128
    - b[n] = (a[2n] + a[2n+1]) / 2 for 0 <= n < 64
    - y[n] = b[n] for 0 <= n < 64
    - y[64+n] = a[2n] - b[n] for 0 <= n < 64
    - y[128+n] = x[2n] - a[n] for 0 <= n < 128
levels:
  inputs: ["x[n] for 0 <= n < 512"]
  sums: [S]
  equations:
    - S[b] += x[32b+k] * x[32b+k] for 0 <= b < 16 and 0 <= k < 32
    - peak[b] max= abs(x[32b+k]) for 0 <= b < 16 and 0 <= k < 32
    - y[b] = 20 * log(1 + f32(peak[b]) / sqrt(f32(S[b]) / 32 + 1)) for 0 <= b < 16
gaussian:
  inputs: ["x[i,j] for 0 <= i < 30 and 0 <= j < 40"]
  sums: [h]
  equations:
    - h[i,j] = x[i,j] + 4*x[i,j+1] + 6*x[i,j+2] + 4*x[i,j+3] + x[i,j+4] for 0 <= i < 30 and 0 <= j < 36
    - y[i,j] = (h[i,j] + 4*h[i+1,j] + 6*h[i+2,j] + 4*h[i+3,j] + h[i+4,j]) / 256 for 0 <= i < 26 and 0 <= j < 36
opening:
  inputs: ["x[i,j] for 0 <= i < 28 and 0 <= j < 32"]
  equations:
    - e[i,j] min= x[i+a,j+b] for 0 <= i < 26 and 0 <= j < 30 and 0 <= a < 3 and 0 <= b < 3
    - y[i,j] max= e[i+a,j+b] for 0 <= i < 24 and 0 <= j < 28 and 0 <= a < 3 and 0 <= b < 3
integral-image:
  inputs: ["x[i,j] for 0 <= i < 24 and 0 <= j < 32"]
  sums: [S]
  outside: {S: 0}
  equations:
    - S[i,j] = x[i,j] + S[i-1,j] + S[i,j-1] - S[i-1,j-1] for 0 <= i < 24 and 0 <= j < 32
    - y[i,j] = (S[i+5,j+5] - S[i,j+5] - S[i+5,j] + S[i,j]) / 25 for 0 <= i < 19 and 0 <= j < 27
colour-matrix:
  inputs: ["x[p,c] for 0 <= p < 300 and 0 <= c < 3", "w[d,c] for 0 <= d < 3 and 0 <= c < 3"]
  constants: [w]
  sums: [S]
  equations:
    - S[p,d] += w[d,c] * x[p,c] for 0 <= p < 300 and 0 <= d < 3 and 0 <= c < 3
    - y[p,d] = NARROW<S[p,d]> for 0 <= p < 300 and 0 <= d < 3
unsharp-mask:
  inputs: ["x[i,j] for 0 <= i < 24 and 0 <= j < 36"]
  sums: [S]
  outside: {x: 0}
  equations:
    - S[i,j] += x[i+a,j+b] for 0 <= i < 24 and 0 <= j < 36 and -1 <= a <= 1 and -1 <= b <= 1
    - y[i,j] = select(abs(9*x[i,j] - S[i,j]) > 1, 2*x[i,j] - S[i,j] / 9, x[i,j]) for 0 <= i < 24 and 0 <= j < 36
upscale:
  inputs: ["x[i,j] for 0 <= i < 17 and 0 <= j < 21"]
  equations:
    - h[i,j] = (x[i,floor(j/2)] + x[i,ceil(j/2)]) / 2 for 0 <= i < 17 and 0 <= j < 40
    - y[i,j] = (h[floor(i/2),j] + h[ceil(i/2),j]) / 2 for 0 <= i < 32 and 0 <= j < 40
block-matching:
  inputs: ["x[i,j] for 0 <= i < 16 and 0 <= j < 16", "z[i,j] for 0 <= i < 8 and 0 <= j < 8"]
  sums: [S, y]
  equations:
    - S[u,v] += abs(x[u+i,v+j] - z[i,j]) for 0 <= u < 9 and 0 <= v < 9 and 0 <= i < 8 and 0 <= j < 8
    - y[u] min= S[u,v] for 0 <= u < 9 and 0 <= v < 9
block-transform:
  inputs: ["x[b,i,j] for 0 <= b < 4 and 0 <= i < 8 and 0 <= j < 8", "w[u,i] for 0 <= u < 8 and 0 <= i < 8"]
  constants: [w]
  sums: [R, S]
  equations:
    - R[b,i,v] += w[v,j] * x[b,i,j] for 0 <= b < 4 and 0 <= i < 8 and 0 <= v < 8 and 0 <= j < 8
    - r[b,i,v] = NARROW<R[b,i,v]> for 0 <= b < 4 and 0 <= i < 8 and 0 <= v < 8
    - S[b,u,v] += w[u,i] * r[b,i,v] for 0 <= b < 4 and 0 <= u < 8 and 0 <= v < 8 and 0 <= i < 8
    - y[b,u,v] = NARROW<S[b,u,v]> for 0 <= b < 4 and 0 <= u < 8 and 0 <= v < 8
perceptron:
  inputs: ["x[k] for 0 <= k < 50", "w[i,k] for 0 <= i < 30 and 0 <= k < 50", "v[j,i] for 0 <= j < 6 and 0 <= i < 30"]
  constants: [w, v]
  sums: [R, S]
  equations:
    - R[i] += w[i,k] * x[k] for 0 <= i < 30 and 0 <= k < 50
    - h[i] = max(NARROW<R[i]>, 0) for 0 <= i < 30
    - S[j] += v[j,i] * h[i] for 0 <= j < 6 and 0 <= i < 30
    - y[j] = NARROW<S[j]> for 0 <= j < 6
temporal-convolution:
  inputs: ["x[t,c] for 0 <= t < 48 and 0 <= c < 6", "w[f,k,c] for 0 <= f < 8 and 0 <= k < 3 and 0 <= c < 6"]
  constants: [w]
  sums: [S]
  outside: {x: 0}
  equations:
    - S[t,f] += w[f,k,c] * x[t-2k,c] for 0 <= t < 48 and 0 <= f < 8 and 0 <= k < 3 and 0 <= c < 6
    - h[t,f] = NARROW<S[t,f]> for 0 <= t < 48 and 0 <= f < 8
    - y[t,f] max= h[2t+k,f] for 0 <= t < 24 and 0 <= f < 8 and 0 <= k < 2
convolution-and-pool:
  inputs: ["x[i,j] for 0 <= i < 18 and 0 <= j < 18", "w[f,a,b] for 0 <= f < 4 and 0 <= a < 3 and 0 <= b < 3"]
  constants: [w]
  sums: [S]
  equations:
    - S[i,j,f] += w[f,a,b] * x[i+a,j+b] for 0 <= i < 16 and 0 <= j < 16 and 0 <= f < 4 and 0 <= a < 3 and 0 <= b < 3
    - h[i,j,f] = max(NARROW<S[i,j,f]>, 0) for 0 <= i < 16 and 0 <= j < 16 and 0 <= f < 4
    - y[i,j,f] max= h[2i+a,2j+b,f] for 0 <= i < 8 and 0 <= j < 8 and 0 <= f < 4 and 0 <= a < 2 and 0 <= b < 2
normalization:
  inputs: ["x[t,c] for 0 <= t < 12 and 0 <= c < 40"]
  sums: [S, V]
  equations:
    - S[t] += x[t,c] for 0 <= t < 12 and 0 <= c < 40
    - V[t] += (x[t,c] - S[t] / 40) * (x[t,c] - S[t] / 40) for 0 <= t < 12 and 0 <= c < 40
    - y[t,c] = 16 * (x[t,c] - S[t] / 40) / sqrt(f32(V[t]) / 40 + 1) for 0 <= t < 12 and 0 <= c < 40
softmax:
  inputs: ["x[t,c] for 0 <= t < 10 and 0 <= c < 20"]
  types: {e: f32, S: f32}
  equations:
    - m[t] max= x[t,c] for 0 <= t < 10 and 0 <= c < 20
    - e[t,c] = exp(f32(x[t,c] - m[t]) / 16) for 0 <= t < 10 and 0 <= c < 20
    - S[t] += e[t,c] for 0 <= t < 10 and 0 <= c < 20
    - y[t,c] = 127 * e[t,c] / S[t] for 0 <= t < 10 and 0 <= c < 20
recurrent-layer:
  inputs: ["x[t,i] for 0 <= t < 10 and 0 <= i < 12", "w[i,k] for 0 <= i < 12 and 0 <= k < 12"]
  constants: [w]
  sums: [S]
  equations:
    - y[0,i] = x[0,i] for 0 <= i < 12
    - S[t,i] += w[i,k] * y[t-1,k] for 1 <= t < 10 and 0 <= i < 12 and 0 <= k < 12
    - y[t,i] = min(max(NARROW<S[t,i]> - x[t,i], -9), 9) for 1 <= t < 10 and 0 <= i < 12
gram-matrix:
  inputs: ["x[k,i] for 0 <= k < 30 and 0 <= i < 10"]
  sums: [S]
  equations:
    - S[i,j] += x[k,i] * x[k,j] for 0 <= j <= i < 10 and 0 <= k < 30
    - y[i,j] = NARROW<S[max(i,j),min(i,j)]> for 0 <= i < 10 and 0 <= j < 10
small-products:
  inputs: ["x[n,i,k] for 0 <= n < 20 and 0 <= i < 4 and 0 <= k < 4", "z[k,j] for 0 <= k < 4 and 0 <= j < 4"]
  sums: [S]
  equations:
    - S[n,i,j] += x[n,i,k] * z[k,j] for 0 <= n < 20 and 0 <= i < 4 and 0 <= j < 4 and 0 <= k < 4
    - y[n,i,j] = NARROW<S[n,i,j]> for 0 <= n < 20 and 0 <= i < 4 and 0 <= j < 4
polynomial:
  inputs: ["x[n] for 0 <= n < 150", "w[k] for 0 <= k < 6"]
  constants: [w]
  equations:
    - p[n,0] = w[0] for 0 <= n < 150
    - p[n,k] = NARROW<p[n,k-1] * x[n]> + w[k] for 0 <= n < 150 and 1 <= k < 6
    - y[n] = p[n,5] for 0 <= n < 150
tridiagonal:
  inputs: ["x[n] for 0 <= n < 80", "z[n] for 0 <= n < 80"]
  equations:
    - d[0] = x[0]
    - d[n] = (x[n] - d[n-1]) / (abs(z[n]) + 2) for 1 <= n < 80
    - y[79] = d[79]
    - y[n] = d[n] - NARROW<z[n] * y[n+1]> for 0 <= n < 79
time-warping:
  inputs: ["x[i] for 0 <= i < 30", "z[j] for 0 <= j < 36"]
  sums: [D, y]
  outside: {D: 0}
  equations:
    - D[i,j] = abs(x[i] - z[j]) + min(D[i-1,j], min(D[i,j-1], D[i-1,j-1])) for 0 <= i < 30 and 0 <= j < 36
    - y = D[29,35]
rotation:
  inputs: ["x[n,c] for 0 <= n < 60 and 0 <= c < 3"]
  equations:
    - y[n,0] = x[n,0] * cos(f32(x[n,2])) - x[n,1] * sin(f32(x[n,2])) for 0 <= n < 60
    - y[n,1] = x[n,0] * sin(f32(x[n,2])) + x[n,1] * cos(f32(x[n,2])) for 0 <= n < 60
# The rest are kept out of the fit.
decimating-fir:
  inputs: ["x[n] for 0 <= n < 309", "w[k] for 0 <= k < 24"]
  constants: [w]
  sums: [S]
  equations: ["S[n] += w[k] * x[3n+k] for 0 <= n < 96 and 0 <= k < 24", "y[n] = NARROW<S[n]> for 0 <= n < 96"]
comb-filter:
  inputs: ["x[n] for 0 <= n < 400", "w[k] for 0 <= k < 2"]
  constants: [w]
  outside: {y: 0}
  equations: ["y[n] = NARROW<w[0] * x[n] + w[1] * y[n-37]> for 0 <= n < 400"]
beamformer:
  inputs: ["x[m,n] for 0 <= m < 5 and 0 <= n < 108", "w[b,m] for 0 <= b < 3 and 0 <= m < 5"]
  constants: [w]
  sums: [S]
  equations:
    - S[b,n] += w[b,m] * x[m,n+2m] for 0 <= b < 3 and 0 <= n < 100 and 0 <= m < 5
    - y[b,n] = NARROW<S[b,n]> for 0 <= b < 3 and 0 <= n < 100
crossings:
  inputs: ["x[n] for 0 <= n < 481"]
  sums: [y]
  equations: ["y[f] += select((x[40f+k] > 9) != (x[40f+k+1] > 9), 1, 0) for 0 <= f < 12 and 0 <= k < 40"]
filter-bank:
  inputs: ["x[k,c] for 0 <= k < 140 and 0 <= c < 2", "w[k] for 0 <= k < 20"]
  constants: [w]
  sums: [S]
  equations:
    - p[k] = NARROW<x[k,0] * x[k,0] + x[k,1] * x[k,1]> for 0 <= k < 140
    - S[b] += w[k] * p[10b+k] for 0 <= b < 13 and 0 <= k < 20
    - y[b] = 8 * log(1 + abs(f32(S[b]))) for 0 <= b < 13
overlap-add:
  inputs: ["x[f,k] for 0 <= f < 9 and 0 <= k < 64", "w[k] for 0 <= k < 64"]
  constants: [w]
  equations: ["y[f,k] = NARROW<x[f,32+k] * w[32+k] + x[f+1,k] * w[k]> for 0 <= f < 8 and 0 <= k < 32"]
state-space:
  inputs: ["x[t] for 0 <= t < 60", "w[i,k] for 0 <= i < 5 and 0 <= k < 6"]
  constants: [w]
  sums: [S]
  equations:
    - y[0,i] = x[0] for 0 <= i < 5
    - S[t,i] += w[i,k] * y[t-1,k] for 1 <= t < 60 and 0 <= i < 5 and 0 <= k < 5
    - y[t,i] = NARROW<S[t,i] / 32 + w[i,5] * x[t]> for 1 <= t < 60 and 0 <= i < 5
controller:
  inputs: ["x[n] for 0 <= n < 200", "z[n] for 0 <= n < 200", "w[k] for 0 <= k < 3"]
  constants: [w]
  sums: [e, I]
  outside: {e: 0, I: 0}
  equations:
    - e[n] = x[n] - z[n] for 0 <= n < 200
    - I[n] = min(I[n-1] + e[n], 1000) for 0 <= n < 200
    - y[n] = NARROW<w[0] * e[n] + w[1] * I[n] + w[2] * (e[n] - e[n-1])> for 0 <= n < 200
laplacian:
  inputs: ["x[i,j] for 0 <= i < 26 and 0 <= j < 42"]
  sums: [L]
  equations:
    - L[i,j] = 4*x[i+1,j+1] - x[i,j+1] - x[i+2,j+1] - x[i+1,j] - x[i+1,j+2] for 0 <= i < 24 and 0 <= j < 40
    - y[i,j] = min(abs(L[i,j]), 100) for 0 <= i < 24 and 0 <= j < 40
pyramid:
  inputs: ["x[i,j] for 0 <= i < 40 and 0 <= j < 48"]
  sums: [S, T]
  equations:
    - S[i,j] += x[2i+a,2j+b] for 0 <= i < 20 and 0 <= j < 24 and 0 <= a < 2 and 0 <= b < 2
    - h[i,j] = S[i,j] / 4 for 0 <= i < 20 and 0 <= j < 24
    - T[i,j] += h[2i+a,2j+b] for 0 <= i < 10 and 0 <= j < 12 and 0 <= a < 2 and 0 <= b < 2
    - y[i,j] = T[i,j] / 4 for 0 <= i < 10 and 0 <= j < 12
demosaic:
  inputs: ["x[i,j] for 0 <= i < 26 and 0 <= j < 34"]
  equations:
    - y[i,j,0] = x[2i+1,2j+1] for 0 <= i < 12 and 0 <= j < 16
    - y[i,j,1] = (x[2i,2j+1] + x[2i+2,2j+1] + x[2i+1,2j] + x[2i+1,2j+2]) / 4 for 0 <= i < 12 and 0 <= j < 16
    - y[i,j,2] = (x[2i,2j] + x[2i,2j+2] + x[2i+2,2j] + x[2i+2,2j+2]) / 4 for 0 <= i < 12 and 0 <= j < 16
blend:
  inputs: ["x[p,c] for 0 <= p < 250 and 0 <= c < 4", "z[p,c] for 0 <= p < 250 and 0 <= c < 3"]
  equations: ["y[p,c] = NARROW<x[p,c] * x[p,3] + z[p,c] * (127 - x[p,3])> for 0 <= p < 250 and 0 <= c < 3"]
local-maxima:
  inputs: ["x[i,j] for 0 <= i < 22 and 0 <= j < 30"]
  equations:
    - m[i,j] max= x[i+a,j+b] for 0 <= i < 20 and 0 <= j < 28 and 0 <= a < 3 and 0 <= b < 3
    - y[i,j] = select(x[i+1,j+1] >= m[i,j], m[i,j], 0) for 0 <= i < 20 and 0 <= j < 28
projections:
  inputs: ["x[i,j] for 0 <= i < 28 and 0 <= j < 28", "z[i,j] for 0 <= i < 28 and 0 <= j < 28"]
  sums: [R, C, y]
  equations:
    - d[i,j] = max(x[i,j], z[i,j]) - min(x[i,j], z[i,j]) for 0 <= i < 28 and 0 <= j < 28
    - R[i] += d[i,j] for 0 <= i < 28 and 0 <= j < 28
    - C[j] += d[i,j] for 0 <= i < 28 and 0 <= j < 28
    - y[i] = R[i] + C[i] for 0 <= i < 28
template-matching:
  inputs: ["x[i,j] for 0 <= i < 20 and 0 <= j < 24", "w[a,b] for 0 <= a < 5 and 0 <= b < 5"]
  constants: [w]
  sums: [S]
  equations:
    - S[i,j] += w[a,b] * x[i+a,j+b] for 0 <= i < 16 and 0 <= j < 20 and 0 <= a < 5 and 0 <= b < 5
    - y[i,j] = NARROW<S[i,j]> for 0 <= i < 16 and 0 <= j < 20
separable-layer:
  inputs:
    - x[t,c] for 0 <= t < 36 and 0 <= c < 8
    - w[k,c] for 0 <= k < 5 and 0 <= c < 8
    - v[f,c] for 0 <= f < 12 and 0 <= c < 8
  constants: [w, v]
  sums: [R, S]
  equations:
    - R[t,c] += w[k,c] * x[t+k,c] for 0 <= t < 32 and 0 <= c < 8 and 0 <= k < 5
    - h[t,c] = max(NARROW<R[t,c]>, 0) for 0 <= t < 32 and 0 <= c < 8
    - S[t,f] += v[f,c] * h[t,c] for 0 <= t < 32 and 0 <= f < 12 and 0 <= c < 8
    - y[t,f] = NARROW<S[t,f]> for 0 <= t < 32 and 0 <= f < 12
attention-scores:
  inputs: ["x[i,k] for 0 <= i < 12 and 0 <= k < 16", "z[j,k] for 0 <= j < 14 and 0 <= k < 16"]
  sums: [S]
  equations:
    - S[i,j] += x[i,k] * z[j,k] for 0 <= i < 12 and 0 <= j < 14 and 0 <= k < 16
    - y[i] max= NARROW<S[i,j]> for 0 <= i < 12 and 0 <= j < 14
nearest-centre:
  inputs: ["x[n,k] for 0 <= n < 24 and 0 <= k < 10", "w[c,k] for 0 <= c < 7 and 0 <= k < 10"]
  constants: [w]
  sums: [S, y]
  equations:
    - S[n,c] += (x[n,k] - w[c,k]) * (x[n,k] - w[c,k]) for 0 <= n < 24 and 0 <= c < 7 and 0 <= k < 10
    - y[n] min= S[n,c] for 0 <= n < 24 and 0 <= c < 7
channel-gate:
  inputs: ["x[p,c] for 0 <= p < 49 and 0 <= c < 12", "w[d,c] for 0 <= d < 12 and 0 <= c < 12"]
  constants: [w]
  sums: [M, S]
  equations:
    - M[c] += x[p,c] for 0 <= p < 49 and 0 <= c < 12
    - m[c] = M[c] / 49 for 0 <= c < 12
    - S[d] += w[d,c] * m[c] for 0 <= d < 12 and 0 <= c < 12
    - g[d] = NARROW<S[d]> for 0 <= d < 12
    - y[p,c] = NARROW<x[p,c] * g[c]> for 0 <= p < 49 and 0 <= c < 12
trellis:
  inputs: ["x[t,s] for 0 <= t < 40 and 0 <= s < 8"]
  sums: [P, y]
  equations:
    - P[0,s] = x[0,s] for 0 <= s < 8
    - P[t,s] = min(P[t-1,floor(s/2)] + x[t,s], P[t-1,floor(s/2)+4] + x[t,7-s]) for 1 <= t < 40 and 0 <= s < 8
    - y[s] = P[39,s] for 0 <= s < 8
