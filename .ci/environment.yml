# The Python linters of `./dev lint`.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mypy=2
  - ruff=0.16
