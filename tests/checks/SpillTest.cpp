#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

constexpr const char *spill = "cuspill-register-spill";

TEST(RegisterSpill, NamesTheFigureTheCapAndTheCause) {
  const Snippet snippet = analysed(R"(
    __global__ void ^__launch_bounds__(1024) ^k(float *data, int rounds) {
      float ^held[96];
    #pragma unroll
      for (int i = 0; i < 96; ++i) held[i] = data[i * 1024 + threadIdx.x];
    #pragma unroll 1
      for (int r = 0; r < rounds; ++r) {
    #pragma unroll
        for (int i = 0; i < 96; ++i) held[i] = held[i] * held[(i + 1) % 96] + 1.f;
      }
    #pragma unroll
      for (int i = 0; i < 96; ++i) data[i * 1024 + threadIdx.x] = held[i];
    })");
  EXPECT_THAT(snippet.findings(spill), ElementsAre("cuspill-register-spill at marker 2"));
  EXPECT_THAT(snippet.finding(spill).message,
              AllOf(testing::StartsWith(formatted("'k' spills {0} bytes per thread on sm_90, ",
                                                  snippet.facts().measured->spillStoreBytes)),
                    testing::EndsWith("accesses in the loop at line 7")));
  EXPECT_EQ(snippet.finding(spill).evidence, Evidence::Measured);
  EXPECT_THAT(
      snippet.notes(spill),
      AllOf(Contains(
                HasSubstr("marker 1: __launch_bounds__(1024) caps it at 64 registers; it needs ")),
            Contains(HasSubstr("marker 3: 'held' is spilled")),
            Contains(HasSubstr("marker 3: all 96 elements of 'held' are live across the loop at "
                               "line 7 (a measured")),
            Contains(AllOf(HasSubstr("9:0: this line has"), HasSubstr("spill stores and loads")))));
}

TEST(RegisterSpill, AKernelThatFitsIsSilent) {
  EXPECT_THAT(
      analysed(
          withChurn(
              "__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<48>(d, n); }"))
          .findings(),
      IsEmpty());
}

TEST(RegisterSpill, NamesEachOriginOfTheCap) {
  const Snippet snippet = analysed(
      withChurn("__global__ void ^__maxnreg__(40) k(float *d, int n) { churn<48>(d, n); }"));
  EXPECT_THAT(snippet.notes(spill),
              Contains(HasSubstr("marker 1: __maxnreg__(40) caps it at 40 registers")));
  EXPECT_TRUE(snippet.facts().estimate->spill);

  const std::string plain = withChurn("__global__ void k(float *d, int n) { churn<SIZE>(d, n); }");
  EXPECT_THAT(analysed(plain, "-- -DSIZE=48 -maxrregcount=32").notes(spill),
              Contains(HasSubstr("-maxrregcount caps it at 32 registers")));
  EXPECT_THAT(analysed(plain, "-- -DSIZE=300").notes(spill),
              Contains(HasSubstr("the architecture caps it at 255 registers")));
}

TEST(RegisterSpill, CountsAndNamesACalleesSpill) {
  const Snippet snippet = analysed(withChurn(R"(
    __device__ __noinline__ void ^heavy(float *d, int n) { churn<80>(d, n); }
    __global__ void __launch_bounds__(1024) k(float *d, int n) { heavy(d, n); }
    __global__ void roomy(float *d, int n) { heavy(d, n); })"));
  EXPECT_THAT(distinctNames(snippet.finding(spill).kernels), ElementsAre("k"));
  EXPECT_THAT(snippet.notes(spill),
              Contains(AllOf(HasSubstr("marker 1"), HasSubstr("in its callee 'heavy'"))));
}

TEST(RegisterSpill, RegistersSavedAroundCallsAreNoSpill) {
  const Snippet snippet = analysed(R"(
    __device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    __global__ void k(int *p) { p[0] = fib(p[1]); })");
  EXPECT_GT(snippet.facts().measured->spillStoreBytes, 0);
  EXPECT_THAT(snippet.findings(), ElementsAre(HasSubstr("cuspill-stack-size")));
}

TEST(RegisterSpill, WhatVirtualFunctionsSaveIsNoSpillOfTheKernelThatMakesTheObject) {
  const Snippet snippet = analysed(R"(
    struct Base { __device__ virtual ~Base() {} };
    struct Owner : Base { int *data = new int[8]; __device__ ~Owner() override { delete[] data; } };
    __global__ void k(Base **made) { *made = new Owner; })");
  EXPECT_GT(snippet.facts().measured->spillStoreBytes, 0);
  EXPECT_THAT(snippet.findings(), IsEmpty());
}

TEST(RegisterSpill, AnEstimateSaysSoAndIsNeverAnError) {
  const Snippet snippet = analysed(
      withChurn("__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<96>(d, n); }"),
      "--estimate-only", "checks: {'*': error}");
  ASSERT_THAT(snippet.findings(spill), SizeIs(1));
  for (const Finding &finding : snippet.report.findings) {
    EXPECT_EQ(finding.evidence, Evidence::Estimated);
    EXPECT_EQ(finding.level, Level::Warning);
    EXPECT_THAT(finding.message, HasSubstr("estimated"));
  }
}

// nvcc alone compiles the first branch, so each side sees another kernel.
constexpr const char *sidesDisagree = R"(
  #ifndef __clang__
  constexpr int size = FOR_NVCC;
  #else
  constexpr int size = FOR_CLANG;
  #endif
  __global__ void __launch_bounds__(1024) k(float *d, int n) { churn<size>(d, n); })";

TEST(CrossCheck, DropsASuspicionThatPtxasRefutes) {
  const Snippet snippet = analysed(withChurn(sidesDisagree), "-- -DFOR_NVCC=8 -DFOR_CLANG=96");
  EXPECT_TRUE(snippet.facts().estimate->spill);
  EXPECT_THAT(snippet.findings(), IsEmpty());
}

TEST(CrossCheck, MeasuresTheCausesOfASpillThatTheEstimateMissed) {
  const Snippet snippet = analysed(withChurn(sidesDisagree), "-- -DFOR_NVCC=96 -DFOR_CLANG=24");
  EXPECT_FALSE(snippet.facts().estimate->spill);
  EXPECT_THAT(snippet.notes(spill),
              AllOf(Contains(HasSubstr("'held' is spilled")), Each(Not(HasSubstr("estimated")))));
}

TEST(Grouping, ATemplateIsOneFindingThatNamesItsWorstInstantiation) {
  const Snippet snippet = analysed(withChurn(R"(
    template <int N> __global__ void __launch_bounds__(1024) ^k(float *d, int n) { churn<N>(d, n); }
    template __global__ void k<8>(float *, int);
    template __global__ void k<70>(float *, int);
    template __global__ void k<100>(float *, int);
    template __global__ void k<80>(float *, int);)"),
                                   "--arch sm_80,sm_90");
  EXPECT_THAT(snippet.findings(spill), ElementsAre("cuspill-register-spill at marker 1"));
  const Finding &finding = snippet.finding(spill);
  EXPECT_THAT(finding.message, HasSubstr("'k<100>' spills"));
  EXPECT_THAT(distinctNames(finding.kernels), ElementsAre("k<100>", "k<80>", "k<70>"));
  EXPECT_THAT(finding.archs(), ElementsAre("sm_80", "sm_90"));
  EXPECT_THAT(snippet.notes(spill).front(), HasSubstr("the worst of 3 instantiations"));
}

} // namespace
} // namespace cuspill::test
