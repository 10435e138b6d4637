#pragma once
// Keeps N floats live across a loop.
template <int N> __host__ __device__ void relax(float *p, int i, int steps) {
  float v[N];
#pragma unroll
  for (int k = 0; k < N; ++k) v[k] = p[k * 4096 + i];
  for (int s = 0; s < steps; ++s)
#pragma unroll
    for (int k = 1; k < N - 1; ++k) v[k] = 0.5f * v[k] + 0.25f * (v[k - 1] + v[k + 1]);
#pragma unroll
  for (int k = 0; k < N; ++k) p[k * 4096 + i] = v[k];
}
