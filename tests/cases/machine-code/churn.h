template <int N> __device__ __forceinline__ void churn(float *d, int n) {
  float a[N];
#pragma unroll
  for (int i = 0; i < N; ++i)
    a[i] = d[i * 1024 + threadIdx.x];
  for (int k = 0; k < n; ++k) {
#pragma unroll
    for (int i = 0; i < N; ++i)
      a[i] = a[i] * a[(i + 1) % N] + k;
  }
#pragma unroll
  for (int i = 0; i < N; ++i)
    d[i * 1024 + threadIdx.x] = a[i];
}
