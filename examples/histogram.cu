// Registers cannot be indexed, so the first kernel keeps its counts in local memory. The second
// compares with every bin instead, and keeps them in registers.
constexpr int kBins = 16;

__global__ void count_indexed(const unsigned char *pixels, unsigned *totals, int n) {
  unsigned counts[kBins] = {};
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    ++counts[pixels[i] / kBins];
  for (int bin = 0; bin < kBins; ++bin)
    atomicAdd(&totals[bin], counts[bin]);
}

__global__ void count_compared(const unsigned char *pixels, unsigned *totals, int n) {
  unsigned counts[kBins] = {};
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
#pragma unroll
    for (int bin = 0; bin < kBins; ++bin)
      counts[bin] += pixels[i] / kBins == bin;
  }
  for (int bin = 0; bin < kBins; ++bin)
    atomicAdd(&totals[bin], counts[bin]);
}
