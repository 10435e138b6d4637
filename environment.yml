# All that cuspill needs to build and run, without root. ./dev installs it into .toolchain/main.
name: cuspill
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangdev=22
  - clang-tools=22
  - llvmdev=22
  - compiler-rt=22 # the sanitizers
  - gxx=14 # the newest host compiler that CUDA 12.8, which the tests also use, accepts
  - cmake>=3.25
  - ninja
  - ccache
  - yaml-cpp
  - libarchive
  - lz4-c
  - zstd
  - gtest
  - gmock
  - cuda-version=13.2
  - cuda-nvcc-impl
  - cuda-nvdisasm
  - cuda-cudart-dev
  - cuda-cccl
  - libcurand-dev
