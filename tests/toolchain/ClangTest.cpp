// What Clang needs to read code that was written for nvcc.

#include "project/Toolchain.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

/// Both compilers accept it, and each measured kernel has found its estimate.
void expectBothSides(StringRef source, StringRef arguments = "") {
  const Snippet snippet = analysed(source, arguments);
  ASSERT_THAT(snippet.report.kernels, Not(IsEmpty()));
  for (const Kernel &kernel : snippet.report.kernels)
    for (const TargetFacts &facts : kernel.targets)
      EXPECT_TRUE(facts.estimate && facts.measured) << kernel.id.name;
}

TEST(Clang, KnowsNvccsIntrinsics) {
  expectBothSides(R"(
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    __global__ void k(int4 *v, float *f, __half *h, unsigned *u) {
      __stcs(v, __ldca(v + 1)); __stcg(f, __ldlu(f + 1)); __stwb(f + 2, 1); __stcs(h, __ldcs(h + 1));
      u[0] = __match_any_sync(~0u, u[1]); __nanosleep(10); f[3] = rsqrtf(f[4]) + __tanhf(f[5]);
      u[2] = __nv_atomic_fetch_add(u + 3, 1u, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
      __nv_atomic_store_n(u + 4, __reduce_add_sync(~0u, u[5]), __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
    })");
}

/// From sm_100 LLVM takes pairs of floats as cheap, and its vectorisers would make one value of a
/// tile.
TEST(Clang, ATileOfFloatsStaysScalarOnEveryTarget) {
  const Sandbox sandbox;
  sandbox.write("k.cu", R"(__global__ void k(const float4 *a, const float4 *b, float *out, int n) {
    float tile[4][4] = {};
    #pragma unroll 1
    for (int s = 0; s < n; ++s)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) {
          const float4 x = a[s * 4 + i + threadIdx.x], y = b[s * 4 + j + threadIdx.y];
          tile[i][j] += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
        }
    for (int i = 0; i < 16; ++i) out[threadIdx.x * 16 + i] = tile[i / 4][i % 4]; })");
  const Result result = sandbox.check("k.cu --arch 90,120 --estimate-only");
  EXPECT_EQ(result.target("k", "sm_120")["estimate"]["demand"].number(),
            result.target("k", "sm_90")["estimate"]["demand"].number());
}

TEST(Clang, TakesNvccsBranchWhereTheOtherLeadsNowhere) {
  for (const char *other : {"#include <hip/no_such_runtime.h>", "#error needs nvcc"})
    expectBothSides(
        formatted("#ifdef __NVCC__\n__global__ void k() {{}\n#else\n{0}\n#endif\n", other));
}

TEST(Clang, EstimatesTheBranchThatNvccTakes) {
  const Snippet snippet = analysed(withChurn(R"(
    #if defined(__clang__)
    #define SIZE 8
    #elif defined(__NVCC__)
    #define SIZE 60
    #else
    #define SIZE 4
    #endif
    __global__ void k(float *p, int n) { churn<SIZE>(p, n); })"),
                                   "--estimate-only");
  EXPECT_GE(snippet.facts().estimate->demand, 60U);
}

/// Five lines that define a value which only nvcc accepts.
constexpr StringRef nvccOnly =
    "#ifdef __CUDA__\n#define NVCC_ONLY undeclared\n#else\n#define NVCC_ONLY 1\n#endif\n";

TEST(Clang, LeavesNvccsBranchIfItCannotParseThat) {
  expectBothSides(nvccOnly.str() + R"(
    __global__ void k(int *p) {
    #ifdef __NVCC__
      *p = NVCC_ONLY;
    #endif
    })");
}

TEST(Clang, KnowsNvccsTraitsOfLambdas) {
  const Snippet snippet = analysed(R"(
    #include <type_traits>
    template <class T, class = void> struct OnHost : std::true_type {};
    template <class T> struct OnHost<T, std::enable_if_t<__nv_is_extended_device_lambda_closure_type(T)>> : std::false_type {};
    __global__ void k(int *p) { *p = OnHost<int>::value + 1; })",
                                   "--estimate-only");
  EXPECT_THAT(snippet.report.kernels, SizeIs(1));
}

TEST(Clang, TakesADefaultArgumentFromOutsideItsParameter) {
  const Snippet snippet = analysed(withChurn(R"(
    template <int N> struct Field {
      static const int n = N;
      static __device__ void run(float *p, int n = n) { if (n == 60) churn<Field::n>(p, p[0]); }
    };
    __global__ void k(float *p) { Field<60>::run(p); }
    __global__ void idle(float *p) { Field<60>::run(p, 1); })"));
  EXPECT_GE(snippet.facts().estimate->demand, 60U);
  EXPECT_LT(snippet.facts("idle").estimate->demand, 16U);
}

TEST(Clang, TakesClassForTypenameInADefaultArgument) {
  expectBothSides(R"(
    struct Cell { float value; };
    struct Grid { using cell = Cell; };
    template <class G, class C = class G::cell> __global__ void k(C *p) { p->value = 1; }
    __global__ void other() {}
    void run(Cell *p) { k<Grid><<<1, 1>>>(p); })");
}

TEST(Clang, AnErrorOutsideTheKernelsCostsNoEstimate) {
  const std::string source = nvccOnly.str() + R"(
    template <int N> __device__ void dead(int a) { asm volatile("// %1" ::"r"(a)); }
    __device__ int unused() { return NVCC_ONLY; }
    __device__ __noinline__ float twice(float x) { return 2 * x; }
    template <class F> __global__ void run(F f) { f(threadIdx.x); }
    __global__ void k(float *p) { p[0] = twice(p[1]); }
    bool host(float *p) {
      run<<<1, 32>>>([=] __device__(int i) { p[i] = twice(p[i]); });
      return NVCC_ONLY;
    })";
  expectBothSides(source, "-- --extended-lambda");
  const Sandbox sandbox;
  sandbox.write("k.cu", source);
  const Result alone = sandbox.check("k.cu --arch 90 --estimate-only -- --extended-lambda");
  EXPECT_EQ(alone.status, 0);
  EXPECT_THAT(alone.json()["kernels"].texts("label"), ElementsAre("k", "host"));
  EXPECT_THAT(alone.err,
              AllOf(HasSubstr("may have kernels with no estimate"), HasSubstr("k.cu:8:")));

  sandbox.edit("k.cu", "return 2 * x;", "return unused() * x;");
  const Result reached = sandbox.check("k.cu --arch 90 --estimate-only -- --extended-lambda");
  EXPECT_EQ(reached.status, 2);
  EXPECT_THAT(reached.err, HasSubstr("Clang cannot parse it"));
}

TEST(Clang, InlinesALongFunctionAsNvccDoes) {
  constexpr StringRef source = R"(
    __device__ void scramble(unsigned &x, const unsigned *table) {
      #pragma unroll
      for (int i = 0; i < 1000; ++i) x = table[x & 255] + (x >> 3) * (i + 3);
    }
    __global__ void k(unsigned *p) { unsigned a = p[0], b = p[1]; scramble(a, p); scramble(b, p); p[2] = a + b; })";
  for (const char *mode : {"", "--estimate-only"})
    EXPECT_THAT(analysed(source, mode).report.findings, IsEmpty()) << mode;
}

TEST(Clang, AcceptsASharedVariableWithAConstructor) {
  expectBothSides(R"(
    #include <cooperative_groups.h>
    #include <cuda/barrier>
    #include <cuda/pipeline>
    template <int N> __global__ void k(int *p) {
      __shared__ cuda::barrier<cuda::thread_scope_block> first;
      static __shared__ cuda::barrier<cuda::thread_scope_block> second[N];
      __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, N> state;
      init(&first, 32); init(second, 32);
      auto pipeline = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state);
      first.arrive_and_wait();
    }
    template __global__ void k<2>(int *);
    template __global__ void k<3>(int *);)");
}

TEST(Clang, AcceptsADeductionGuideForOneSide) {
  expectBothSides(R"(
    #define DEVICE __device__
    template <class T> struct Box { template <class U> __host__ __device__ Box(U) {} T value; };
    DEVICE Box(char) -> Box<int>;
    template <class T> __device__ explicit Box(T *) -> Box<T>;
    __host__
    Box(float) -> Box<double>;
    __global__ void k(short *p) { static_assert(sizeof Box('a').value == 4 && sizeof Box(p).value == 2); })");
}

/// Among the toolkits is the newest, that of environment.yml. clang-tidy has only the shims to help
/// it.
TEST(Clang, ReadsTheLibrariesOfEachToolkitFound) {
  const Sandbox sandbox;
  sandbox.write("k.cu", R"(#include <cub/cub.cuh>
    #include <thrust/device_vector.h>
    __global__ void k(int *p) { *p = cub::BlockReduce<int, 64>().Sum(p[threadIdx.x]); })");
  for (const std::string &nvcc : installedNvccs()) {
    EXPECT_EQ(sandbox.check("k.cu --arch 90 --estimate-only --nvcc " + nvcc).err, "") << nvcc;
    const ProcessOutput tidy =
        runIn(sandbox, {executable() + "-tidy", "k.cu", "--", nvcc, "-arch=sm_90"});
    EXPECT_EQ(tidy.status, 0) << nvcc << tidy.out;
  }
}

TEST(Clang, AcceptsLooseUnrollPragmasAndKeepsTheOthers) {
  const Snippet snippet = analysed(R"(
    template <int N> __device__ void fill(int *p) {
    #pragma unroll
      int first = p[0];
    #pragma unroll -1
      for (int i = 0; i < p[1]; ++i) p[i] = first;
    #pragma unroll(N)
      for (int i = 0; i < p[2]; ++i) p[i] += N;
    }
    __global__ void k(int *p) {
      int ^a[8];
    #pragma unroll 1
      for (int i = 0; i < 8; ++i) a[i] = p[i];
      fill<2>(p); fill<4>(p);
      p[0] = a[3];
    })",
                                   "--estimate-only --estimate-method=model");
  EXPECT_THAT(snippet.findings(), ElementsAre("cuspill-local-array at marker 1"));
}

TEST(Clang, AcceptsHostCallsThatTheDeviceNeverRunsAndHostHeaders) {
  expectBothSides(R"(
    #include <algorithm>
    #include <complex>
    #include <iostream>
    #include <omp.h>
    #include <vector>
    template <class T> struct Box;
    template <class T> std::ostream &operator<<(std::ostream &out, const Box<T> &);
    template <class T> struct Box { friend std::ostream &operator<< <>(std::ostream &, const Box &); };
    int onHost();
    template <class T> __host__ __device__ T either() { return onHost(); }
    std::vector<std::vector<std::vector<int>> > nested;
    __managed__ int counter;
    __global__ void k(int *p, long n) { int narrow[1] = {n}; p[0] = std::min(p[1], narrow[0]) + counter; }
    int host() { k<<<1, 1>>>(nullptr, 1); return either<int>(); })",
                  "-- --expt-relaxed-constexpr");
}

TEST(Clang, HasTheHeadersThatNvccIncludesUnasked) {
  expectBothSides("__global__ void k() {}\nlong ticks() { return CLOCKS_PER_SEC + isdigit('1'); }");
}

TEST(Clang, SeesNvccsMacros) {
  expectBothSides(R"(
    #if __CUDACC_VER_MAJOR__ < 12 || !defined(__CUDACC_VER_MINOR__) || !defined(__CUDACC_EXTENDED_LAMBDA__)
    #error no version
    #endif
    constexpr int archs[] = {__CUDA_ARCH_LIST__};
    static_assert(sizeof archs == 3 * sizeof(int) && archs[0] == 900 && archs[2] == 1200);
    #if __CUDA_ARCH__ == 900 && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
    #error not sm_90a
    #elif __CUDA_ARCH__ > 900 && __CUDA_ARCH_FAMILY_SPECIFIC__ != __CUDA_ARCH__
    #error no family
    #endif
    __global__ void k() {})",
                  "--arch sm_90a,sm_100f,sm_120f -- --extended-lambda");
}

constexpr const char *awkwardNames = R"(
  namespace { __global__ void hidden(int *p) { *p = 1; } }
  static __global__ void local(int *p) { *p = 2; }
  extern "C" __global__ void plain(int *p) { *p = 3; }
  __global__ void overloaded(int *p) { *p = 4; }
  __global__ void overloaded(float *p) { *p = 5; }
  template <class F> __global__ void apply(F f) { f(threadIdx.x); }
  template <class T> struct Id { using type = T; };
  template <class T, int N = sizeof(T) * 2> __global__ void dependent(typename Id<T>::type (*p)[N + 1]) {}
  void host(int *p) {
    hidden<<<1, 1>>>(p); local<<<1, 1>>>(p); dependent<int><<<1, 1>>>(nullptr);
    [&](int i) { p[i] = 0; }(0);
    apply<<<1, 1>>>([=] __device__(int i) { p[i] = 1; });
    apply<<<1, 1>>>([=] __device__(int i) { int table[16] = {}; table[p[i]] = 1; p[i] = table[p[1]]; });
    apply<<<1, 1>>>([=] __host__ __device__(int i) { p[i] = 3; });
  })";

TEST(Clang, FindsNvccsKernelsAgainWhateverTheirMangling) {
  expectBothSides(awkwardNames, "-- --extended-lambda");
  expectBothSides(awkwardNames, "-- --extended-lambda -rdc=true");
  EXPECT_THAT(analysed(awkwardNames, "-- --extended-lambda").finding("cuspill-local-array").message,
              HasSubstr("'table'"));
}

TEST(Clang, ReadsDeviceSideLaunches) {
  expectBothSides(R"(
    __global__ void child(int *p) { *p = 1; }
    __global__ void parent(int *p) { child<<<1, 32>>>(p); })",
                  "-- -rdc=true");
}

TEST(Clang, WorksWithAToolkitThatHasNoCurand) {
  expectBothSides("__global__ void k(float *p) { *p = sinf(*p); }",
                  "--nvcc " + toolFrom("CUSPILL_TEST_NVCC"));
}

TEST(Clang, AcceptsAssemblyAsNvccDoes) {
  expectBothSides(R"(
    #define LANE(x) asm("mov.u32 %0, %laneid;" : "=r"(x))
    #define CLOCK "mov.u32 %0, %clock;"
    template <class T> __device__ void unused(int x) { asm volatile("prefetch.L1 [%3];" :: "r"(x)); }
    __global__ void k(unsigned *p) {
      LANE(p[0]);
      asm volatile(CLOCK : "=r"(p[4]));
      asm("{ .reg .u32 %_a, %bb;"
          "  add.u32 %_a, %1, 1;" // a comment
          "  add.u32 %bb, %_a, 2;"
          "  add.u32 %_a, %bb, 3;"
          "  add.u32 %bb, %_a, 4;"
          "  mov.u32 %0, %bb; }" : "=r"(p[5]) : "r"(p[6]));
      asm("{ mov.u32 %0, %smid; mov.u32 %1, %warpid; }" : "=r"(p[1]), "=r"(p[2]));
      asm volatile("st.global.u32 [%1], %0;" :: "r"(p[3]) "l"(p) : "memory");
    })");
}

} // namespace
} // namespace cuspill::test
