// CUB's block and device algorithms.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

template <int Items> __global__ void __launch_bounds__(256, 4) sort_and_sum(unsigned *data) {
  unsigned keys[Items];
  for (int i = 0; i < Items; ++i) keys[i] = data[i * 256 + threadIdx.x];
  cub::BlockRadixSort<unsigned, 256, Items>().Sort(keys);
  cub::BlockScan<unsigned, 256>().InclusiveSum(keys, keys);
  for (int i = 0; i < Items; ++i) data[i * 256 + threadIdx.x] = keys[i];
}
template __global__ void sort_and_sum<4>(unsigned *);
template __global__ void sort_and_sum<24>(unsigned *);

void pipeline(void *scratch, size_t bytes, int *keys, double *values, int n) {
  cub::DeviceReduce::Sum(scratch, bytes, values, values, n);
  cub::DeviceScan::ExclusiveSum(scratch, bytes, keys, keys, n);
  cub::DeviceSelect::Unique(scratch, bytes, keys, keys + n, keys, n);
}
