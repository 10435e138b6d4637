# The oldest toolkit that cuspill supports. ./dev test installs it into .toolchain/oldest.
name: cuspill-oldest
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12.0
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-cccl
  - gxx=12 # the newest host compiler that it accepts
