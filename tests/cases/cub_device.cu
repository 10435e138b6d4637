// Kernels that live in the toolkit's headers.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

struct Square {
  __device__ float operator()(float x) const { return x * x; }
};

void pipeline(void *scratch, size_t bytes, unsigned *keys, float *values, int n) {
  cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, keys + n, n);
  cub::DeviceScan::InclusiveSum(scratch, bytes, values, values, n);
  thrust::transform(thrust::device, values, values + n, values, Square{});
}
