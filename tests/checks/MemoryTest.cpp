#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

constexpr const char *localArray = "cuspill-local-array";
constexpr const char *histogram = R"(
  __global__ void k(int *p) { int ^bins[16] = {};
    ++^bins[p[0]];
    p[1] = bins[p[2]]; })";

TEST(LocalArray, RunTimeIndexKeepsArrayInMemory) {
  const Snippet snippet = analysed(histogram);
  EXPECT_THAT(snippet.findings(), ElementsAre("cuspill-local-array at marker 1"));
  EXPECT_EQ(snippet.finding(localArray).message,
            "'bins' lives in local memory in 'k': 64 bytes per thread on sm_90");
  EXPECT_THAT(snippet.notes(localArray), ElementsAre(HasSubstr("marker 2: it is indexed here"),
                                                     "4:12: it is indexed at run time here too"));
}

TEST(LocalArray, EachSideAloneFindsIt) {
  const Snippet estimated = analysed(histogram, "--estimate-only");
  EXPECT_THAT(estimated.finding(localArray).message, HasSubstr("'bins' is estimated to live"));
  EXPECT_EQ(estimated.facts().estimate->stackBytes, 64U);
  const Snippet measured = analysed(histogram, "--measure-only");
  EXPECT_THAT(measured.finding(localArray).message, HasSubstr("a local variable lives"));
  EXPECT_EQ(measured.finding(localArray).location.line, 3U);
}

TEST(LocalArray, ConstantIndicesSharedMemoryAndSmallArraysAreSilent) {
  EXPECT_THAT(analysed(R"(
    __global__ void k(float *p) { float big[4096]; big[7] = p[0]; big[4000] = p[1]; p[2] = big[7] * big[4000]; }
    __global__ void s(int *p) { __shared__ int tile[64]; tile[p[0]] = 1; __syncthreads(); p[1] = tile[p[2]]; })")
                  .findings(),
              IsEmpty());
  EXPECT_THAT(analysed(histogram, "", "thresholds: {local-bytes: 65}").findings(), IsEmpty());
}

TEST(LocalArray, RuntimeFramesAreNobodysMistake) {
  const Snippet snippet = analysed(R"(
    #include <cassert>
    #include <cstdio>
    __global__ void k(float *p) { printf("%d %f\n", threadIdx.x, p[0]); assert(p[1] > 0); }
    __global__ void trig(double *p) { p[0] = sin(p[1]) + tan(p[2]); }
    __global__ void both(float *p) { float s, c; sincosf(p[0], &s, &c); p[1] = s + cosf(p[2]); printf("%f", c); })",
                                   "--arch sm_80,sm_90,sm_120");
  EXPECT_THAT(snippet.findings(), IsEmpty());
  for (const char *kernel : {"k", "trig", "both"}) {
    EXPECT_GT(snippet.facts(kernel).measured->stackBytes, 0U) << kernel;
    EXPECT_EQ(snippet.facts(kernel).runtimeFrameBytes(),
              snippet.facts(kernel).measured->stackBytes);
  }
}

TEST(LocalArray, IsToldApartFromRuntimeFramesAndPromotedArraysOfTheSameSize) {
  const Snippet snippet = analysed(R"(
    #include <cstdio>
    __device__ float pick(const float *a, int i) { return ^a[i]; }
    __global__ void k(float *p) {
      float promoted[7], ^indexed[7];
      for (int i = 0; i < 7; ++i) promoted[i] = p[i], indexed[i] = p[i + 8];
      printf("%f\n", pick(indexed, threadIdx.x));
      for (int i = 0; i < 7; ++i) p[i] = promoted[i] + sinf(p[20]);
    })",
                                   "--arch sm_80,sm_120");
  EXPECT_THAT(snippet.findings(), ElementsAre("cuspill-local-array at marker 2"));
  EXPECT_THAT(snippet.finding(localArray).message,
              HasSubstr("28 bytes per thread on sm_80 and sm_120"));
  EXPECT_THAT(snippet.notes(localArray), ElementsAre(HasSubstr("marker 1")));
}

TEST(LocalArray, IsNotReportedWherePtxasItselfPromotesIt) {
  const Snippet snippet = analysed(withChurn(R"(
    __global__ void __launch_bounds__(1024) k(float *d, int n) {
      int bins[16] = {};
      ++bins[n]; d[2] = bins[int(d[3])];
      churn<48>(d, n);
    })"));
  EXPECT_EQ(snippet.facts().estimate->stackBytes, 64U);
  EXPECT_EQ(snippet.findings().empty(), snippet.facts().measured->stackBytes == 0);
}

TEST(LocalArray, APointerThatMayLeadElsewhereIsNoIndex) {
  for (const char *mode : {"", "--estimate-only"})
    EXPECT_THAT(analysed(R"(
      __global__ void k(const int *in, int *out, int n) {
        int own[4] = {n, 2 * n, 3 * n, 4 * n};
        const int *row = threadIdx.x < n ? in + threadIdx.x : own;
        for (int i = 0; i < n; ++i) out[i] = row[out[i] & 3];
      })",
                         mode)
                    .notes(localArray),
                ElementsAre(AllOf(HasSubstr("4:"), HasSubstr("chosen at run time"))));
}

TEST(LocalArray, AnIndexThatWasHoistedStillHasItsLine) {
  for (const char *mode : {"", "--estimate-only"})
    EXPECT_THAT(analysed(R"(
      __global__ void k(float *p, int n) {
        float sums[64] = {};
        for (int i = 0; i < n; ++i)
          if (p[i] > 0)
            sums[threadIdx.y] += p[i];
        for (int i = 0; i < 64; ++i) p[i] = sums[i];
      })",
                         mode)
                    .notes(localArray),
                ElementsAre(testing::StartsWith("6:")));
}

TEST(LocalArray, IsNamedEvenWhereOnlyNvccLeavesItInMemory) {
  EXPECT_THAT(analysed(R"(
    __global__ void k(int *p) {
      int ^a[32];
    #ifndef __clang__
    #pragma unroll 1
    #endif
      for (int i = 0; i < 32; ++i) a[i] = p[i];
      __syncthreads();
      p[0] = a[3] + a[30];
    })")
                  .findings(),
              ElementsAre("cuspill-local-array at marker 1"));
}

TEST(LocalArray, FillsTheRegistersOfAKernelThatSpills) {
  EXPECT_THAT(
      analysed(
          withChurn(
              "__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<96>(d, n); }"))
          .finding(localArray)
          .message,
      HasSubstr("'held' holds a measured 96 registers in 'k', which spills"));
}

constexpr const char *byReference = R"(
  struct State { float v[12]; };
  __device__ INLINING void advance(State &s) { for (int i = 0; i < 12; ++i) s.v[i] *= s.v[(i + 1) % 12]; }
  __device__ __noinline__ float twice(float x) { return x + x; }
  __global__ void k(State *p, int n) {
    State ^state = p[threadIdx.x];
    for (int i = 0; i < n; ++i) ^advance(state);
    state.v[0] = twice(state.v[1]);
    p[threadIdx.x] = state;
  })";

TEST(NoinlineCall, AReferenceForcesItsArgumentIntoMemory) {
  for (const char *mode : {"", "--estimate-only"}) {
    const Snippet snippet =
        analysed(byReference, mode + std::string(" -- -DINLINING=__noinline__"));
    EXPECT_THAT(snippet.findings(), ElementsAre("cuspill-noinline-call at marker 2"));
    EXPECT_THAT(snippet.finding("cuspill-noinline-call").message,
                AllOf(HasSubstr("'advance'"), HasSubstr("'state'"), HasSubstr("48 bytes")));
    EXPECT_THAT(snippet.notes("cuspill-noinline-call"), ElementsAre(HasSubstr("marker 1")));
  }
}

TEST(NoinlineCall, InlinedAndByValueCallsAreSilent) {
  EXPECT_THAT(analysed(byReference, "-- -DINLINING=__forceinline__").findings(), IsEmpty());
}

constexpr const char *table = R"(
  struct Table { float v[32]; int n; };
  __device__ __noinline__ float sum(const Table &t) { float s = 0; for (int i = 0; i < t.n; ++i) s += t.v[i]; return s; }
)";

TEST(ParameterCopy, AnEscapeOrAnIndexedWriteCopiesIt) {
  for (const char *mode : {"", "--estimate-only"}) {
    const Snippet snippet = analysed(table + std::string(R"(
      __global__ void k(Table ^passed, float *p) { *p = sum(passed); }
      __global__ void w(float *p, Table ^written) { written.v[threadIdx.x] += 1; *p = written.v[written.n]; })"),
                                     mode);
    ASSERT_THAT(snippet.findings(), ElementsAre("cuspill-parameter-copy at marker 1",
                                                "cuspill-parameter-copy at marker 2"));
    EXPECT_THAT(snippet.report.findings[0].message,
                AllOf(HasSubstr("'passed'"), HasSubstr("132 bytes")));
  }
}

TEST(ParameterCopy, ReadsAndGridConstantsAreSilent) {
  for (const char *mode : {"", "--estimate-only"})
    EXPECT_THAT(analysed(table + std::string(R"(
      __global__ void k(const __grid_constant__ Table t, float *p) { *p = sum(t); }
      __global__ void r(Table t, float *p) { *p = t.v[threadIdx.x]; })"),
                         mode)
                    .findings(),
                IsEmpty());
}

} // namespace
} // namespace cuspill::test
