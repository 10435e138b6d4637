// What the tests of compiled files share: a kernel that spills, and nvcc to build it.
#pragma once

#include "tests/support/Oracle.h"

namespace cuspill::test {

/// `ring` spills when ELEMENTS is large. Its loop is at line 8.
constexpr const char *ringSource = R"(#ifndef ELEMENTS
#define ELEMENTS 48
#endif
__global__ void __launch_bounds__(1024, 2) ring(float *p, int n) {
  float held[ELEMENTS];
#pragma unroll
  for (int i = 0; i < ELEMENTS; ++i) held[i] = p[i * n];
  for (int step = 0; step < n; ++step) {
#pragma unroll
    for (int i = 0; i < ELEMENTS; ++i) held[i] = held[i] * held[(i + 1) % ELEMENTS] + p[step];
  }
#pragma unroll
  for (int i = 0; i < ELEMENTS; ++i) p[i * n] = held[i];
}
__global__ void tile(float *p, int n) {
  __shared__ float row[100];
  row[threadIdx.x] = p[threadIdx.x];
  __syncthreads();
  *p = row[n];
}
)";

/// A project with that source as ring.cu.
struct RingProject : Sandbox {
  RingProject() { write("ring.cu", ringSource); }
  void nvcc(StringRef arguments) const { shell("\"$NVCC\" " + arguments.str()); }
  /// The format is zip, gnutar or another of `cmake -E tar`.
  void pack(StringRef package, StringRef files, StringRef options = "cf",
            StringRef format = "zip") const {
    shell(formatted("'{0}' -E tar {1} {2} --format={3} {4}", CUSPILL_CMAKE, options, package,
                    format, files));
  }
};

} // namespace cuspill::test
