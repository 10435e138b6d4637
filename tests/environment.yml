# What only the tests need: a second toolkit with CUPTI's headers, CUTLASS, and the tools that
# write compile databases. ./dev test installs it into .toolchain/tests.
name: cuspill-tests
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12.8
  - cuda-nvcc-impl
  - cuda-nvdisasm
  - cuda-cuobjdump
  - cuda-cupti-dev
  - cuda-cudart-dev
  - cuda-cccl
  - cutlass
  - bear
  - ccache
  - git
  - git-lfs
  - make
  - meson
  - sccache
  - shellcheck
