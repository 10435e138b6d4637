#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

constexpr const char *unrolled = R"(
  __global__ void __launch_bounds__(1024) k(float *data, int rounds) {
    float held[COPIES];
  #pragma unroll
    for (int i = 0; i < COPIES; ++i) held[i] = data[i * 1024 + threadIdx.x];
  #pragma unroll 1
    for (int r = 0; r < rounds; ++r) {
  #pragma unroll
      ^for (int i = 0; i < COPIES; ++i) held[i] = held[i] * held[(i + 1) % COPIES] + 1.f;
    }
  #pragma unroll
    for (int i = 0; i < COPIES; ++i) data[i * 1024 + threadIdx.x] = held[i];
  })";

TEST(UnrolledLoop, CopiesThatAreLiveTogether) {
  const Snippet snippet = analysed(unrolled, "-- -DCOPIES=96");
  EXPECT_THAT(snippet.findings("cuspill-unrolled-loop"),
              ElementsAre("cuspill-unrolled-loop at marker 1"));
  EXPECT_THAT(snippet.finding("cuspill-unrolled-loop").message, HasSubstr("keeps 96 values live"));
}

TEST(UnrolledLoop, IsSilentWhereTheKernelDoesNotSuffer) {
  EXPECT_THAT(analysed(unrolled, "-- -DCOPIES=48").findings(), IsEmpty());
}

TEST(UnrolledLoop, ATileThatBarelyMissesIsOnlyANoteOfTheSpill) {
  const Snippet snippet = analysed(unrolled, "-- -DCOPIES=61");
  EXPECT_THAT(snippet.findings(), ElementsAre(HasSubstr("cuspill-register-spill")));
  EXPECT_THAT(snippet.notes("cuspill-register-spill"), Contains(HasSubstr("'held'")));
}

TEST(UnrolledLoop, ALongChainIsNotBlamedForAnothersSpill) {
  const Snippet snippet = analysed(withChurn(R"(
    __global__ void __launch_bounds__(1024) k(float *data, int rounds) {
      float x = data[0];
    #pragma unroll
      for (int i = 0; i < 512; ++i) x = x * x + 0.25f;
      churn<96>(data, rounds);
      data[0] = x;
    })"));
  EXPECT_EQ(snippet.finding("cuspill-unrolled-loop").location.line, 1U);
}

TEST(Thresholds, AKernelAboveTheRegisterThresholdSuffersWithoutASpill) {
  const Snippet snippet = analysed(unrolled, "-- -DCOPIES=48", "thresholds: {registers: 40}");
  EXPECT_THAT(snippet.findings("cuspill-register-spill"), IsEmpty());
  EXPECT_THAT(snippet.finding("cuspill-unrolled-loop").message,
              HasSubstr("above the threshold of 40"));
}

constexpr const char *walk = R"(
  __global__ void __maxnreg__(32) k(const INDEX *next, INDEX *out, int hops) {
    INDEX ^at[18];
  #pragma unroll
    for (int i = 0; i < 18; ++i) at[i] = out[i * 256 + threadIdx.x];
  #pragma unroll 1
    for (int h = 0; h < hops; ++h) {
  #pragma unroll
      for (int i = 0; i < 18; ++i) at[i] += STEP;
    }
  #pragma unroll
    for (int i = 0; i < 18; ++i) out[i * 256 + threadIdx.x] = at[i];
  })";

TEST(WideIndex, ManyLiveIndices) {
  const Snippet snippet = analysed(walk, "-- -DINDEX=size_t -DSTEP=next[at[i]]");
  EXPECT_THAT(snippet.findings("cuspill-wide-index"),
              ElementsAre("cuspill-wide-index at marker 1"));
  EXPECT_THAT(snippet.finding("cuspill-wide-index").message, HasSubstr("'at'"));
}

TEST(WideIndex, NarrowIndicesAndWideDataAreNotBlamed) {
  EXPECT_THAT(
      analysed(walk, "-- -DINDEX=unsigned -DSTEP=next[at[i]]").findings("cuspill-wide-index"),
      IsEmpty());
  const Snippet hashes = analysed(walk, "-- -DINDEX=size_t '-DSTEP=at[i]*at[(i+1)%18]'");
  EXPECT_THAT(hashes.findings("cuspill-register-spill"), SizeIs(1));
  EXPECT_THAT(hashes.findings("cuspill-wide-index"), IsEmpty());
}

constexpr const char *power = R"(
  __global__ void BOUNDS k(float *data, int rounds) {
    float v[14];
  #pragma unroll
    for (int i = 0; i < 14; ++i) v[i] = data[i * 1024 + threadIdx.x];
  #pragma unroll 1
    for (int r = 0; r < rounds; ++r) {
      const float gain = ^pow(v[0] * SCALE, EXPONENT);
  #pragma unroll
      for (int i = 0; i < 14; ++i) v[i] = v[i] * gain + v[(i + 1) % 14];
    }
  #pragma unroll
    for (int i = 0; i < 14; ++i) data[i * 1024 + threadIdx.x] = v[i];
  })";

TEST(PreciseMath, ADoubleLiteralWidensTheCall) {
  const Snippet snippet =
      analysed(power, "-- '-DBOUNDS=__maxnreg__(32)' -DSCALE=0.3 -DEXPONENT=2.2");
  EXPECT_THAT(snippet.findings("cuspill-precise-math"),
              ElementsAre("cuspill-precise-math at marker 1"));
  EXPECT_THAT(snippet.finding("cuspill-precise-math").message,
              HasSubstr("pow on floats is done in double precision"));
}

TEST(PreciseMath, FloatLiteralsAndRoomyKernelsAreSilent) {
  EXPECT_THAT(
      analysed(power, "-- '-DBOUNDS=__maxnreg__(32)' -DSCALE=0.3f -DEXPONENT=2.2f").findings(),
      IsEmpty());
  EXPECT_THAT(analysed(power, "-- -DBOUNDS= -DSCALE=0.3 -DEXPONENT=2.2").findings(), IsEmpty());
}

TEST(PreciseMath, ASlowPathCountsOnlyWithoutFastMath) {
  constexpr const char *sine =
      "__global__ void k(float *v) { v[threadIdx.x] = ^sinf(v[threadIdx.x]); }";
  constexpr const char *config = "thresholds: {registers: 16}";
  const Snippet precise = analysed(sine, "", config);
  EXPECT_THAT(precise.findings(), ElementsAre("cuspill-precise-math at marker 1"));
  EXPECT_THAT(precise.finding("cuspill-precise-math").message, HasSubstr("precise sinf"));
  const Snippet fast = analysed(sine, "-- --use_fast_math", config);
  EXPECT_THAT(fast.findings(), IsEmpty());
  EXPECT_THAT(fast.facts().estimate->causes, IsEmpty());
}

TEST(NoinlineCall, TheCalleesValuesComeOnTopOfTheCallers) {
  const Snippet snippet = analysed(withChurn(R"(
    __device__ __noinline__ void other(float *d, int n) { churn<40>(d, n); }
    __global__ void __launch_bounds__(1024) k(float *d, float *e, int n) {
      float kept[40];
    #pragma unroll
      for (int i = 0; i < 40; ++i) kept[i] = e[i * 1024 + threadIdx.x];
      ^other(d, n);
    #pragma unroll
      for (int i = 0; i < 40; ++i) e[i * 1024 + threadIdx.x] = kept[39 - i];
    })"));
  EXPECT_THAT(snippet.findings("cuspill-noinline-call"),
              ElementsAre("cuspill-noinline-call at marker 1"));
}

} // namespace
} // namespace cuspill::test
