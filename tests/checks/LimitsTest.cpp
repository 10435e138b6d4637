#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

constexpr const char *launchFailure = "cuspill-launch-failure";
constexpr const char *cliff = "cuspill-occupancy-cliff";
constexpr const char *bounds = "cuspill-launch-bounds";

std::string withRing(StringRef rest) {
  return withChurn("template <int N> __global__ void ring(float *d, int n) { churn<N>(d, n); }\n" +
                   rest.str());
}

TEST(LaunchFailure, OnlyTheInstantiationThatIsLaunchedTooLarge) {
  const Snippet snippet = analysed(withRing(R"(
    void host(float *d) { ring<120><<<1, 256>>>(d, 1); ring<40><<<1, 1024>>>(d, 1); ^ring<80><<<1, 1024>>>(d, 1); })"));
  EXPECT_THAT(snippet.findings(), ElementsAre("cuspill-launch-failure at marker 1"));
  EXPECT_THAT(distinctNames(snippet.finding(launchFailure).kernels), ElementsAre("ring<80>"));
  EXPECT_EQ(snippet.finding(launchFailure).level, Level::Error);
}

TEST(LaunchFailure, CountsRegistersAsTheHardwareAllocatesThem) {
  // 86 registers x 672 threads is under 65536, and still too many.
  EXPECT_THAT(
      analysed(
          withRing(
              "void host(float *d) { ring<80><<<1, 640>>>(d, 1); ^ring<80><<<1, 672>>>(d, 1); }"))
          .findings(launchFailure),
      ElementsAre("cuspill-launch-failure at marker 1"));
}

TEST(LaunchFailure, ReadsEveryConstantFormOfBlockSize) {
  const Snippet snippet = analysed(withRing(R"(
    constexpr dim3 square(32, 32);
    template <int Threads> void viaTemplate(float *d) { ^ring<80><<<1, Threads>>>(d, 1); }
    void host(float *d, int n) {
      ^ring<80><<<1, dim3(32, 16, 2)>>>(d, 1);
      ^ring<80><<<1, square>>>(d, 1);
      int side = 16;
      dim3 block(2 * side, side * 2), grid((n + block.x - 1) / block.x);
      ^ring<80><<<grid, block>>>(d, 1);
      const dim3 braced{256, 4};
      auto *kernel = ring<80>;
      ^kernel<<<1, braced>>>(d, 1);
      void *arguments[] = {&d, &n};
      ^cudaLaunchKernel((void *)ring<80>, grid, dim3(1024), arguments, 0, 0);
      ^cudaLaunchKernel(&ring<80>, grid, 1024, arguments);
      ^ring<80> << <1, 1024 >> >(d, 1);
      viaTemplate<128>(d);
      viaTemplate<1024>(d);
    })"));
  Strings expected;
  for (size_t marker = 1; marker <= snippet.markers.size(); ++marker)
    expected.push_back(formatted("cuspill-launch-failure at marker {0}", marker));
  EXPECT_EQ(snippet.findings(launchFailure), expected);
}

TEST(LaunchFailure, NeverGuessesABlockSize) {
  const Snippet snippet = analysed(withRing(R"(
    void shrink(int &threads);
    template <int Threads> void guarded(float *d) { if (Threads <= 512) ring<80><<<1, Threads>>>(d, 1); }
    void host(float *d, int n, int given = 1024) {
      ring<80><<<1, given>>>(d, 1);
      int assigned = 1024, passed = 1024, captured = 1024;
      if (n < 5) assigned = 128; else assigned = n;
      shrink(passed);
      [&] { captured /= 2; }();
      dim3 block(1024);
      block.x = n;
      ring<80><<<1, assigned>>>(d, 1);
      ring<80><<<1, passed>>>(d, 1);
      ring<80><<<1, captured>>>(d, 1);
      ring<80><<<1, block>>>(d, 1);
      guarded<1024>(d);
      cudaFuncAttributes attributes;
      cudaFuncGetAttributes(&attributes, ring<80>);
      if (attributes.maxThreadsPerBlock >= 1024) ring<80><<<1, 1024>>>(d, 1);
    })"));
  EXPECT_THAT(snippet.findings(), IsEmpty());
  std::vector<unsigned> sizes;
  for (const KernelLaunch &launch : snippet.report.kernels.at(0).launches)
    if (!launch.checksKernel)
      sizes.push_back(launch.threads);
  EXPECT_THAT(sizes, UnorderedElementsAre(0, 128, 0, 0, 512, 0));
}

TEST(LaunchFailure, BoundsSharedMemoryAndTheBlockLimit) {
  const Snippet snippet = analysed(R"(
    __global__ void __launch_bounds__(128) bounded() {}
    __global__ void k(int *p) { extern __shared__ int s[]; s[p[0]] = 1; __syncthreads(); p[1] = s[0]; }
    void host(int *p, bool hopper) {
      cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, p[0]);
      bounded<<<1, 256>>>();
      k<<<1, 2048>>>(p);
      k<<<1, 32, 200 * 1024>>>(p);
      if (hopper) k<<<1, 32, 200 * 1024>>>(p);
      k<<<1, 32, 99 * 1024>>>(p);
    })",
                                   "--arch sm_90,sm_120");
  const auto &findings = snippet.report.findings;
  ASSERT_THAT(findings, SizeIs(4));
  EXPECT_THAT(findings[0].message, HasSubstr("__launch_bounds__(128) allows at most 128 threads"));
  EXPECT_THAT(findings[1].message, HasSubstr("at most 1024 threads"));
  EXPECT_THAT(findings[2].message, HasSubstr("on sm_120: it needs 204800 bytes of shared memory"));
  EXPECT_EQ(findings[2].level, Level::Error);
  EXPECT_EQ(findings[3].level, Level::Warning);
}

TEST(LaunchFailure, TakesABlockSizeFromTheConfiguration) {
  EXPECT_THAT(analysed(withRing("template __global__ void ring<80>(float *, int);"),
                       "--measure-only", "kernels: [{match: ring, block-size: 1024}]")
                  .notes(launchFailure),
              Contains(HasSubstr(".cuspill.yaml")));
}

TEST(OccupancyCliff, JustAboveAStep) {
  const Snippet snippet = analysed(withRing(R"(
    void host(float *d) { ring<120><<<1, 256>>>(d, 1); ring<126><<<1, 256>>>(d, 1); ring<150><<<1, 256>>>(d, 1); })"));
  EXPECT_THAT(snippet.findings(), ElementsAre(HasSubstr(cliff)));
  EXPECT_THAT(distinctNames(snippet.finding(cliff).kernels), ElementsAre("ring<126>"));
  EXPECT_THAT(snippet.finding(cliff).message,
              HasSubstr("128 would fit 2 blocks of 256 threads on an SM instead of 1"));
}

TEST(OccupancyCliff, IsSilentForALibrarysKernel) {
  const Sandbox sandbox;
  sandbox.write("library/ring.cuh", withRing(""));
  sandbox.write("k.cu",
                "#include <ring.cuh>\nvoid host(float *d) { ring<126><<<1, 256>>>(d, 1); }");
  EXPECT_THAT(sandbox.check("k.cu --arch 90 -- -Ilibrary").checks(), ElementsAre(cliff));
  EXPECT_THAT(sandbox.check("k.cu --arch 90 -- -isystem library").checks(), IsEmpty());
}

TEST(OccupancyCliff, IsSilentWithoutABlockSizeOrWhereSharedMemoryIsTheLimit) {
  EXPECT_THAT(analysed(withRing(R"(
    template __global__ void ring<125>(float *, int);
    void host(float *d) {
      cudaFuncSetAttribute(ring<126>, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 * 1024);
      ring<126><<<1, 256, 200 * 1024>>>(d, 1); })"))
                  .findings(),
              IsEmpty());
}

TEST(LaunchBounds, IgnoredOnlyWhereTheSmIsTooSmall) {
  for (const char *mode : {"", "--estimate-only"}) {
    const Snippet snippet = analysed("__global__ void ^__launch_bounds__(1024, 2) k() {}",
                                     "--arch sm_90,sm_120 " + std::string(mode));
    EXPECT_THAT(snippet.findings(), ElementsAre("cuspill-launch-bounds at marker 1"));
    EXPECT_THAT(snippet.finding(bounds).archs(), ElementsAre("sm_120"));
    EXPECT_THAT(snippet.finding(bounds).message, HasSubstr("1536 threads"));
  }
}

TEST(LaunchBounds, SharedMemoryLeavesNoRoomForTheBlocks) {
  constexpr const char *source = R"(
    __global__ void __launch_bounds__(128, BLOCKS) k(int *p) {
      __shared__ int s[10240]; s[p[0]] = 1; __syncthreads(); p[1] = s[p[2]]; })";
  EXPECT_THAT(analysed(source, "-- -DBLOCKS=6").finding(bounds).message,
              HasSubstr("with its 40960 bytes of shared memory an SM holds only 5 blocks"));
  EXPECT_THAT(analysed(source, "-- -DBLOCKS=5").findings(), IsEmpty());
}

TEST(ArchRegression, AStubAndTheAuthorsOwnCapAreNoRegression) {
  const Snippet snippet = analysed(withChurn(R"(
    __global__ void stubbed(float *d, int n) {
    #if __CUDA_ARCH__ >= 900
      churn<120>(d, n);
    #endif
    }
    __global__ void __launch_bounds__(1024, __CUDA_ARCH__ == 900 ? 2 : 1) capped(float *d, int n) { churn<48>(d, n); })"),
                                   "--arch sm_80,sm_90");
  EXPECT_THAT(distinctNames(snippet.finding("cuspill-register-spill").kernels),
              ElementsAre("capped"));
  EXPECT_THAT(snippet.findings("cuspill-arch-regression"), IsEmpty());
}

TEST(Budget, NeedsNoBaselineAndOnlyMeasurementsBreakIt) {
  const std::string source =
      withRing("void host(float *d) { ring<80><<<1, 256>>>(d, 1); ring<8><<<1, 256>>>(d, 1); }");
  constexpr const char *config =
      "kernels: [{match: 'ring<*>', budget: {registers: 64, occupancy: 50}}]";
  const Snippet snippet = analysed(source, "", config);
  const Finding &finding = snippet.finding("cuspill-regression");
  EXPECT_EQ(finding.level, Level::Error);
  EXPECT_THAT(distinctNames(finding.kernels), ElementsAre("ring<80>"));
  EXPECT_THAT(finding.message,
              AllOf(HasSubstr("where 64 are allowed"), HasSubstr("25% occupancy")));
  EXPECT_THAT(analysed(source, "--estimate-only", config).findings(), IsEmpty());
}

TEST(LaunchFailure, LeavesAloneWhatTheHostNeverReaches) {
  EXPECT_THAT(analysed(withRing(R"(
    #ifdef __CUDA_ARCH__
    constexpr int threads = 1024;
    #else
    constexpr int threads = 256;
    #endif
    template <int Threads> void returns(float *d) { if (Threads > 512) return; ring<80><<<1, Threads>>>(d, 1); }
    template <int Kind> void switches(float *d) {
      switch (Kind) { case 0: ring<80><<<1, 1024>>>(d, 1); break; default: ring<80><<<1, 128>>>(d, 1); } }
    void host(float *d) {
      ring<80><<<1, threads>>>(d, 1);
      returns<1024>(d);
      switches<1>(d);
      cudaFuncAttributes attributes;
      cudaFuncGetAttributes(&attributes, ring<80>);
      if (attributes.maxThreadsPerBlock < 1024) return;
      ring<80><<<1, 1024>>>(d, 1);
    })"))
                  .findings(),
              IsEmpty());
}

TEST(LaunchFailure, ALaunchThatIsDispatchedToMayBeMeantForOtherGpus) {
  EXPECT_EQ(analysed(R"(
    __global__ void k(int *p) { extern __shared__ int s[]; s[p[0]] = 1; __syncthreads(); p[1] = s[0]; }
    static void large(int *p) { k<<<1, 32, 200 * 1024>>>(p); }
    void host(int *p, bool hopper) {
      cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 * 1024);
      if (hopper) large(p); })",
                     "--arch sm_90,sm_120")
                .finding(launchFailure)
                .level,
            Level::Warning);
}

} // namespace
} // namespace cuspill::test
