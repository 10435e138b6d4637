# What only the tests of the code-review output need. ./dev test installs it into .toolchain/review,
# and beside it the packages of package.json.
name: cuspill-review
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint
  - cmark-gfm
  - nodejs=24
  # A browser that needs no root. Its package does not name the libraries that it loads.
  - firefox
  - alsa-lib
  - gtk3
