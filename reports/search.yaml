# A short search for mappings of the stencil.
models: [../models/jacobi.yaml]
targets: [can-fd]
sizes: {N: 48, T: 12}
lccp: [off]
effort: 0.2
