# The real programs that the tests of the integrations drive. ./dev test installs it into
# .toolchain/tools, and beside it the packages of package.json.
name: cuspill-tools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint
  - cmark-gfm
  - nodejs=24
  - nvim>=0.11
  - pre-commit
  # A browser that needs no root. Its package does not name the libraries that it loads.
  - firefox
  - alsa-lib
  - gtk3
