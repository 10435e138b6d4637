// Launches with the verdict that an sm_90 GPU with 132 SMs gives each. The tests compare cuspill's verdicts with
// these. To compare a GPU's, run: nvcc -std=c++17 -arch=sm_90 verdicts.cu && ./a.out
#include <algorithm>
#include <cstdio>
#include <vector>

// An instantiation for each case that changes a kernel's attributes.
template <int Id> __global__ void plain() {}
template <int Id> __global__ void mixed(int *p = nullptr) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  if (p)
    *p = (fixed[p[1]] = 1) + (dynamic[p[2]] = 2) + fixed[p[3]] + dynamic[p[4]];
}
__global__ void padded(int *p = nullptr) {
  __shared__ char fixed[5];
  extern __shared__ int dynamic[];
  if (p)
    *p = (fixed[p[1]] = 1) + (dynamic[p[2]] = 2) + fixed[p[3]] + dynamic[p[4]];
}
// It takes exactly that many registers.
template <int Registers> __global__ void __maxnreg__(Registers) heavy(float *p = nullptr) {
  if (!p)
    return;
  float held[Registers];
#pragma unroll
  for (int i = 0; i < Registers; ++i)
    held[i] = p[i * 1024 + threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < p[0]; ++round)
#pragma unroll
    for (int i = 0; i < Registers; ++i)
      held[i] = held[i] * held[(i + 1) % Registers] + 1;
#pragma unroll
  for (int i = 0; i < Registers; ++i)
    p[i * 1024 + threadIdx.x] = held[i];
}
__global__ void __launch_bounds__(200) bounded() {}
__global__ void __launch_bounds__(256, 1, 2) ranked() {}
__global__ void __block_size__((32, 8, 1)) sized() {}
__global__ void __block_size__((256, 1, 1), (2, 1, 1)) sizedPairs() {}
__global__ void __cluster_dims__(2, 1, 1) pairs() {}
__global__ void __cluster_dims__() clustered() {}
template <int Id> __global__ void __cluster_dims__(16, 1, 1) sixteen() {}

constexpr auto light = plain<0>;
constexpr auto upTo896 = heavy<65>;
float *none = nullptr;
void *arguments[] = {&none};

template <class K> void optIn(K kernel, int bytes) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}
template <class K> void allowLargeClusters(K kernel) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
}
template <class K> void cooperate(K kernel, dim3 grid, dim3 block, size_t bytes = 0) {
  cudaLaunchCooperativeKernel((void *)kernel, grid, block, arguments, bytes);
}
static void inClusters(void (*kernel)(), dim3 grid, dim3 block, dim3 cluster, bool together = false) {
  cudaLaunchAttribute attributes[2];
  attributes[0].id = cudaLaunchAttributeClusterDimension;
  attributes[0].val.clusterDim = {cluster.x, cluster.y, cluster.z};
  attributes[1].id = cudaLaunchAttributeCooperative;
  attributes[1].val.cooperative = 1;
  cudaLaunchConfig_t config{grid, block, 0, nullptr, attributes, together ? 2U : 1U};
  cudaLaunchKernelEx(&config, kernel);
}
static void configured(int threads, size_t bytes) {
  cudaLaunchConfig_t config = {};
  config.gridDim = 2;
  config.blockDim.x = threads;
  config.dynamicSmemBytes = bytes;
  cudaLaunchKernelExC(&config, (const void *)upTo896, arguments);
}
static void start(int threads) { upTo896<<<2, threads>>>(none); }
static void halve(int &threads) { threads /= 2; }
static int powerOfTwo(int n, int most) {
  int power = 32;
  while (power < n && power < most)
    power *= 2;
  return power;
}
template <class F> void repeat(int times, F f) {
  for (int i = 0; i < times; ++i)
    f();
}
struct Launcher {
  int threads;
  explicit Launcher(int warps) : threads(32 * warps) {}
  void run() const { upTo896<<<2, threads>>>(none); }
};
#define DISPATCH(value, ...)                                                                       \
  switch (value) {                                                                                 \
  case 0: {                                                                                        \
    constexpr int threads = 256;                                                                   \
    __VA_ARGS__();                                                                                 \
    break;                                                                                         \
  }                                                                                                \
  default: {                                                                                       \
    constexpr int threads = 1024;                                                                  \
    __VA_ARGS__();                                                                                 \
  }                                                                                                \
  }

int cases, mismatches;
void expect(bool starts, int line) {
  const cudaError_t error = cudaGetLastError();
  ++cases;
  if (cudaDeviceSynchronize() != cudaSuccess || starts != (error == cudaSuccess)) {
    ++mismatches;
    printf("line %d: %s\n", line, cudaGetErrorName(error));
  }
}
#define STARTS(...) { __VA_ARGS__; expect(true, __LINE__); }
#define REFUSED(...) { __VA_ARGS__; expect(false, __LINE__); }

int main(int argc, char **) {
  const int n = 5000 * argc;
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  const int sms = gpu.multiProcessorCount;

  // Blocks and grids.
  STARTS(light<<<1, 1024>>>())
  REFUSED(light<<<1, 1025>>>())
  STARTS(light<<<1, dim3(1, 1024)>>>())
  REFUSED(light<<<1, dim3(33, 32)>>>())
  STARTS(light<<<1, dim3(4, 4, 64)>>>())
  REFUSED(light<<<1, dim3(1, 1, 65)>>>())
  REFUSED(light<<<1, dim3(argc, 1, 65)>>>())
  REFUSED(light<<<1, dim3(65536, 65536)>>>())
  REFUSED(light<<<1, 0>>>())
  REFUSED(light<<<1, dim3(32, 0)>>>())
  REFUSED(light<<<0, 32>>>())
  REFUSED(light<<<100 / 256, 256>>>())
  STARTS(light<<<70000, 1>>>())
  STARTS(light<<<2147483647, 1>>>())
  REFUSED(light<<<2147483648U, 1>>>())
  STARTS(light<<<dim3(1, 65535), 1>>>())
  REFUSED(light<<<dim3(1, 65536), 1>>>())
  STARTS(light<<<dim3(1, 1, 65535), 1>>>())
  REFUSED(light<<<dim3(n, 1, 65536), argc>>>())

  // Registers and launch bounds.
  STARTS(heavy<64><<<1, 1024>>>())
  STARTS(heavy<65><<<1, 896>>>())
  REFUSED(heavy<65><<<1, 897>>>())
  STARTS(heavy<81><<<1, 640>>>())
  REFUSED(heavy<81><<<1, 641>>>())
  STARTS(heavy<129><<<1, 384>>>())
  REFUSED(heavy<129><<<1, 385>>>())
  STARTS(bounded<<<1, 200>>>())
  REFUSED(bounded<<<1, 201>>>())
  STARTS(bounded<<<1, dim3(10, 20)>>>())
  STARTS(sized<<<8>>>())
  STARTS(sized<<<8, 1>>>())
  STARTS(sized<<<8, dim3(32, 8)>>>())
  REFUSED(sized<<<8, 256>>>())
  REFUSED(sized<<<8, 32>>>())
  REFUSED(sized<<<8, dim3(32, 16)>>>())
  STARTS(cudaLaunchKernel((void *)sized, 8, 1, nullptr))

  // Shared memory.
  STARTS(light<<<1, 32, 49152>>>())
  REFUSED(light<<<1, 32, 49153>>>())
  REFUSED(light<<<1, argc, 49153>>>())
  STARTS(light<<<1, 32, (1ULL << 32) + 16>>>())
  STARTS(mixed<0><<<1, 32, 48128>>>())
  REFUSED(mixed<0><<<1, 32, 48129>>>())
  STARTS(padded<<<1, 32, 49136>>>())
  REFUSED(padded<<<1, 32, 49137>>>())
  STARTS(optIn(plain<1>, 232448); plain<1><<<1, 32, 232448>>>())
  REFUSED(plain<1><<<1, 32, 232449>>>())
  REFUSED(plain<1><<<1, argc, 232449>>>())
  REFUSED(optIn(plain<2>, 232449); cudaGetLastError(); plain<2><<<1, 32, 65536>>>())
  STARTS(optIn(plain<3>, 65536); plain<3><<<1, 32, 65536>>>())
  REFUSED(plain<3><<<1, 32, 65537>>>())
  STARTS(optIn(mixed<1>, 231424); mixed<1><<<1, 32, 231424>>>())
  REFUSED(mixed<1><<<1, 32, 231425>>>())
  STARTS(optIn(plain<4>, gpu.sharedMemPerBlockOptin); plain<4><<<1, 32, 100000>>>())
  STARTS(for (auto kernel : {plain<5>, plain<6>}) optIn(kernel, 70000); plain<6><<<1, 32, 70000>>>())
  REFUSED(int bytes = 49152; if (bytes > 49152) optIn(plain<7>, bytes); plain<7><<<1, 32, bytes + 4>>>())
  STARTS(if (60000 <= gpu.sharedMemPerBlock) light<<<1, 32, 60000>>>())
  STARTS(if (300000 <= gpu.sharedMemPerBlockOptin) plain<1><<<1, 32, 300000>>>())
  STARTS(if (gpu.major >= 10) plain<1><<<1, 32, 300000>>>())
  REFUSED(if (gpu.major >= 9) plain<1><<<1, 32, 300000>>>())

  // Clusters.
  STARTS(pairs<<<4, 32>>>())
  REFUSED(pairs<<<3, 32>>>())
  STARTS(inClusters(pairs, 4, 32, 2))
  REFUSED(inClusters(pairs, 4, 32, 4))
  REFUSED(inClusters(pairs, 4, 32, 1))
  STARTS(inClusters(pairs, 4, 32, dim3(0, 0, 0)))
  REFUSED(clustered<<<4, 32>>>())
  STARTS(inClusters(clustered, 4, 32, 2))
  STARTS(inClusters(ranked, 4, 32, 2))
  REFUSED(inClusters(ranked, 4, 32, 4))
  STARTS(sizedPairs<<<3>>>())
  REFUSED(inClusters(sized, 4, 1, 2))
  STARTS(inClusters(light, 8, 32, 8))
  REFUSED(inClusters(light, 9, 32, 9))
  STARTS(inClusters(light, 9, 32, 3))
  REFUSED(inClusters(light, 9, 32, 2))
  STARTS(inClusters(light, dim3(4, 2), 32, dim3(2, 2)))
  REFUSED(inClusters(light, 8, 32, dim3(2, 2)))
  REFUSED(inClusters(light, 8, 32, 0))
  REFUSED(sixteen<0><<<16, 32>>>())
  STARTS(allowLargeClusters(sixteen<1>); sixteen<1><<<16, 32>>>())
  STARTS(allowLargeClusters(plain<8>); inClusters(plain<8>, 16, 32, 16))
  REFUSED(inClusters(plain<8>, 17, 32, 17))

  // Cooperative grids.
  STARTS(cooperate(light, 2 * sms, 1024))
  REFUSED(cooperate(light, 3 * sms, 1024))
  STARTS(cooperate(light, dim3(sms, 32), 32))
  REFUSED(cooperate(light, dim3(sms, 33), 32))
  STARTS(cooperate(heavy<81>, sms * 2, 256))
  REFUSED(cooperate(heavy<81>, sms * 3, 256))
  STARTS(cooperate(light, sms << 2, 32, 49152))
  REFUSED(cooperate(light, sms * 5, 32, 49152))
  STARTS(cooperate(light, 264, 1024))
  REFUSED(cooperate(light, 265, 1024))
  REFUSED(cooperate(light, 100000, 256))
  STARTS(inClusters(light, 2 * sms, 1024, 2, true))
  REFUSED(inClusters(light, 4 * sms, 1024, 2, true))
  STARTS(int held; cudaOccupancyMaxActiveBlocksPerMultiprocessor(&held, upTo896, 256, 0); cooperate(upTo896, std::min(held, 8) * sms, 256))

  // How a size reaches its launch.
  STARTS(start(896))
  REFUSED(start(928))
  STARTS(configured(896, 0))
  REFUSED(configured(960, 0))
  REFUSED(configured(32, 50000))
  STARTS(int threads = 1024; halve(threads); start(threads))
  REFUSED(int threads = 2048; halve(threads); start(threads))
  STARTS(Launcher(28).run())
  REFUSED(Launcher(29).run())
  STARTS(start(std::min(n, 512)))
  REFUSED(start(std::min(n, 1024)))
  REFUSED(upTo896<<<1, min(n, 1024)>>>(none))
  REFUSED(start(n < 1024 ? n : 1024))
  REFUSED(int threads = n; if (threads > 1024) threads = 1024; start(threads))
  STARTS(if (n <= 512) start(std::min(n, 1024)))
  STARTS(start(powerOfTwo(n, 512)))
  REFUSED(start(powerOfTwo(n, 1024)))
  REFUSED(start(gpu.maxThreadsPerBlock))
  STARTS(cudaFuncAttributes a; cudaFuncGetAttributes(&a, upTo896); start(std::min(1024, a.maxThreadsPerBlock)))
  STARTS(const bool big = n > 9; (big ? light : plain<1>)<<<1, 32, big ? 0 : 65536>>>())
  STARTS(for (int threads = 32; threads <= 512; threads *= 2) start(threads))
  REFUSED(for (int threads = 32; threads <= 1024; threads *= 2) start(threads))
  STARTS(for (int threads : {128, 1024}) if (threads < 1024) start(threads))
  REFUSED(std::vector<int> sizes{128, 1024}; for (size_t i = 0; i < sizes.size(); ++i) start(sizes[i]))
  STARTS(int threads = 1024; auto go = [&] { start(threads); }; threads = 64; go())
  REFUSED(int threads = 1024; auto go = [=] { upTo896<<<1, threads>>>(none); }; threads = 64; repeat(n / 2500, go))
  STARTS(DISPATCH(0, [&] { upTo896<<<1, threads>>>(none); }))
  REFUSED(DISPATCH(n, [&] { upTo896<<<1, threads>>>(none); }))

  printf("%d cases, %d mismatches\n", cases, mismatches);
  return mismatches != 0;
}
