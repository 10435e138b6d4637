// A block of 1024 threads leaves each 64 registers: room for a strip of 32 cells, not for 80.
template <int Cells> __global__ void __launch_bounds__(1024) smooth(float *grid, int steps) {
  float strip[Cells];
#pragma unroll
  for (int i = 0; i < Cells; ++i)
    strip[i] = grid[i * 1024 + threadIdx.x];
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 1; i < Cells - 1; ++i)
      strip[i] = 0.5f * strip[i] + 0.25f * (strip[i - 1] + strip[i + 1]);
  }
#pragma unroll
  for (int i = 0; i < Cells; ++i)
    grid[i * 1024 + threadIdx.x] = strip[i];
}

void smooth_both(float *grid) {
  smooth<32><<<1, 1024>>>(grid, 100);
  smooth<80><<<1, 1024>>>(grid, 100);
}
