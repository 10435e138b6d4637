# Real compiler wrappers: Trilinos ships Kokkos's nvcc_wrapper, and MPICH has mpicxx.
# ./dev test installs it into .toolchain/wrappers.
name: cuspill-wrappers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mpich
  - trilinos
