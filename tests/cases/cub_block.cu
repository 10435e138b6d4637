// The author's kernel around a CUB block algorithm: 4 keys a thread fit, 32 do not.
#include <cub/block/block_radix_sort.cuh>

template <int Items> __global__ void __launch_bounds__(256, 4) sort_tile(unsigned *data) {
  using Sort = cub::BlockRadixSort<unsigned, 256, Items>;
  __shared__ typename Sort::TempStorage storage;
  unsigned keys[Items];
  for (int i = 0; i < Items; ++i) keys[i] = data[i * 256 + threadIdx.x];
  Sort(storage).Sort(keys);
  for (int i = 0; i < Items; ++i) data[i * 256 + threadIdx.x] = keys[i];
}

template __global__ void sort_tile<4>(unsigned *);
template __global__ void sort_tile<32>(unsigned *);
