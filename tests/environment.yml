# The heavier tools that only `./dev test` and `./dev bench` need.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pytest=9
  - pyyaml=6
