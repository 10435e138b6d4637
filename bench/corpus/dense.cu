// Tiled products, stencils and reductions.
#include <cuda_fp16.h>
#include <mma.h>

template <int Rows, int Columns>
__global__ void __launch_bounds__(256) product(const float *a, const float *b, float *c, int n) {
  __shared__ float left[8][16 * Rows], right[8][16 * Columns];
  float sums[Rows][Columns] = {};
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  for (int start = 0; start < n; start += 8) {
    for (int i = threadIdx.x; i < 128 * Rows; i += 256)
      left[i % 8][i / 8] = a[(blockIdx.y * 16 * Rows + i / 8) * n + start + i % 8];
    for (int i = threadIdx.x; i < 128 * Columns; i += 256)
      right[i % 8][i / 8] = b[(blockIdx.x * 16 * Columns + i / 8) * n + start + i % 8];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; ++k)
      for (int r = 0; r < Rows; ++r)
        for (int s = 0; s < Columns; ++s) sums[r][s] += left[k][y * Rows + r] * right[k][x * Columns + s];
    __syncthreads();
  }
  for (int r = 0; r < Rows; ++r)
    for (int s = 0; s < Columns; ++s)
      c[((blockIdx.y * 16 + y) * Rows + r) * n + (blockIdx.x * 16 + x) * Columns + s] = sums[r][s];
}
template __global__ void product<2, 2>(const float *, const float *, float *, int);
template __global__ void product<4, 8>(const float *, const float *, float *, int);
template __global__ void product<8, 8>(const float *, const float *, float *, int);
template __global__ void product<16, 16>(const float *, const float *, float *, int);

template <int Tiles> __global__ void tensor_product(const half *a, const half *b, float *c, int n) {
  using namespace nvcuda::wmma;
  fragment<accumulator, 16, 16, 16, float> sums[Tiles];
  for (auto &sum : sums) fill_fragment(sum, 0.f);
  for (int k = 0; k < n; k += 16) {
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    load_matrix_sync(left, a + blockIdx.x * 16 * n + k, n);
#pragma unroll
    for (int t = 0; t < Tiles; ++t) {
      fragment<matrix_b, 16, 16, 16, half, col_major> right;
      load_matrix_sync(right, b + t * 16 * n + k, n);
      mma_sync(sums[t], left, right, sums[t]);
    }
  }
#pragma unroll
  for (int t = 0; t < Tiles; ++t) store_matrix_sync(c + blockIdx.x * 16 * n + t * 16, sums[t], n, mem_row_major);
}
template __global__ void tensor_product<2>(const half *, const half *, float *, int);
template __global__ void tensor_product<12>(const half *, const half *, float *, int);

template <class T, int Radius> __global__ void stencil(const T *__restrict__ in, T *__restrict__ out, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  T column[2 * Radius + 1];
  for (int i = 1; i <= 2 * Radius; ++i) column[i] = in[at + i * n * n];
  for (int z = Radius; z < n - Radius; ++z) {
    for (int i = 0; i < 2 * Radius; ++i) column[i] = column[i + 1];
    column[2 * Radius] = in[at + (z + Radius) * n * n];
    T sum = column[Radius];
    for (int i = 1; i <= Radius; ++i)
      sum += (column[Radius - i] + column[Radius + i] + in[at + z * n * n + i] + in[at + z * n * n + i * n]) * T(0.1f * i);
    out[at + z * n * n] = sum;
  }
}
template __global__ void stencil<float, 1>(const float *, float *, int);
template __global__ void stencil<float, 8>(const float *, float *, int);
template __global__ void stencil<double, 6>(const double *, double *, int);

__global__ void transpose(const float *in, float *out, int n) {
  __shared__ float tile[32][33];
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][threadIdx.x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][y];
}

__device__ float warp_sum(float x) {
  for (int step = 16; step > 0; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  return x;
}

__global__ void dot(const float *a, const float *b, float *total, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  if (sum = warp_sum(sum); threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

template <int Quads> __global__ void __launch_bounds__(512, 2) normalise(float4 *rows) {
  float4 row[Quads];
  float squares = 0;
  for (int i = 0; i < Quads; ++i) {
    row[i] = rows[(blockIdx.x * Quads + i) * 512 + threadIdx.x];
    squares += row[i].x * row[i].x + row[i].y * row[i].y + row[i].z * row[i].z + row[i].w * row[i].w;
  }
  const float scale = rsqrtf(warp_sum(squares));
  for (int i = 0; i < Quads; ++i)
    rows[(blockIdx.x * Quads + i) * 512 + threadIdx.x] = {row[i].x * scale, row[i].y * scale, row[i].z * scale, row[i].w * scale};
}
template __global__ void normalise<2>(float4 *);
template __global__ void normalise<10>(float4 *);
template __global__ void normalise<20>(float4 *);

__global__ void sparse_product(const int *starts, const int *columns, const double *values, const double *x, double *y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}

__global__ void scale_halves(half2 *v, half2 by, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) v[i] = __hfma2(v[i], by, v[i + n]);
}
