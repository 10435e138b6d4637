// Thrust's algorithms, with the author's functors inside the library's kernels.
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/transform_reduce.h>

struct Soften {
  __device__ void operator()(float &x) const { x = tanhf(x) / (1 + x * x); }
};
struct Square {
  __host__ __device__ float operator()(float x) const { return x * x; }
};

float energy(float *values, int n) {
  thrust::for_each(thrust::device, values, values + n, Soften{});
  return thrust::transform_reduce(thrust::device, values, values + n, Square{}, 0.f, thrust::plus<float>());
}
