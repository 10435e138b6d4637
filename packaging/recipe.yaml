# rattler-build build --recipe packaging/recipe.yaml --channel conda-forge
package:
  name: cuspill
  version: 0.1.0

source:
  path: ..

build:
  script:
    # No path of the build's prefix goes into a program: they find clang-tidy beside themselves.
    - cmake -S . -B out -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
      -DCUSPILL_LLVM_CONFIG="$PREFIX/bin/llvm-config" -DCUSPILL_BUILD_TESTS=OFF
      -DCUSPILL_NVCC=OFF -DCUSPILL_CLANG_TIDY=OFF
    - cmake --build out --parallel "$CPU_COUNT"
    - cmake --install out --strip

requirements:
  build:
    - gxx_linux-64 14.*
    - cmake >=3.25
    - ninja
  host:
    - clangdev 22.*
    - clang-tools 22.*
    - libclang-cpp 22.*
    - llvmdev 22.*
    - yaml-cpp
    - libarchive
    - lz4-c
    - zstd
  run:
    - ${{ pin_compatible("clang-tools", upper_bound="x.x") }}
    - libllvm22
    - cuda-nvdisasm

tests:
  - script:
      - cuspill --version
      - cuspill-time --version
      - cuspill-tidy --list-checks | grep cuspill-register-spill

about:
  summary: Finds register spills and lost occupancy in CUDA kernels
