#include "relax.cuh"

#include <cub/device/device_scan.cuh>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

struct Smooth {
  float *p;
  int steps;
  __device__ void operator()(int i) const { relax<300>(p, i, steps); }
};

void smooth(float *p, int n, int steps) {
  thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), n, Smooth{p, steps});
}

void largest(void *scratch, size_t bytes, const int *in, int *out, int n) {
  cub::DeviceScan::InclusiveScan(scratch, bytes, in, out,
                                 [] __host__ __device__(int a, int b) { return a > b ? a : b; }, n);
}
