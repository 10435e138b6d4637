// One problem is one message in the formats that people read.

#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

Strings linesWith(StringRef text, StringRef words) {
  Strings found;
  for (const StringRef line : linesOf(text))
    if (line.contains(words))
      found.push_back(line.str());
  return found;
}

constexpr const char *spilling =
    "__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<80>(d, n); }\n";

TEST(Messages, ASpillHasItsCausesAsNotesAndProgramsStillGetEachCheck) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn(spilling));
  const std::string text = sandbox.cuspill("check k.cu --arch 80,90").out;
  EXPECT_THAT(linesWith(text, "warning:"), ElementsAre(HasSubstr("[cuspill-register-spill]")));
  EXPECT_THAT(linesWith(text, "[cuspill-local-array]"), ElementsAre(HasSubstr("note:")));
  EXPECT_THAT(linesWith(text, "Worst kernels"), SizeIs(1));
  EXPECT_THAT(text,
              AllOf(HasSubstr(": 1 warning"), testing::ContainsRegex("kernel +sm_80 +sm_90")));
  EXPECT_THAT(sandbox.cuspill("check k.cu --arch 80,90 --format markdown").out,
              AllOf(HasSubstr("1 warning"), HasSubstr("| sm_80 | sm_90 |")));
  EXPECT_THAT(sandbox.check("k.cu --arch 80,90").checks(),
              AllOf(Contains("cuspill-register-spill"), Contains("cuspill-local-array")));

  sandbox.write(".cuspill.yaml", "checks: {cuspill-register-spill: off}\n");
  EXPECT_THAT(linesWith(sandbox.cuspill("check k.cu --arch 90").out, "warning:"),
              Contains(HasSubstr("[cuspill-local-array]")));
}

TEST(Messages, AKernelWithNoKnownLaunchHasItsLargestBlockAndNoOccupancy) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k(int *p) { *p = 1; }");
  EXPECT_THAT(sandbox.cuspill("check k.cu --arch 80,90").out,
              AllOf(testing::ContainsRegex("largest block +1024 threads +1024 threads"),
                    Not(HasSubstr("occupancy"))));
}

TEST(Messages, SmallArraysWithOneReasonAreOneAndErrorsComeFirst) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn(spilling) + R"(__global__ void two(int *p, int n) {
      int a[16] = {}, b[16] = {};
      for (int i = 0; i < n; ++i) { ++a[p[i] & 15]; b[p[i] >> 4 & 15] += i; }
      *p = a[n & 15] + b[n & 15];
    }
    void go(int *p) { two<<<1, 2048>>>(p, 1); })");
  const std::string text = sandbox.cuspill("check k.cu --arch 90").out;
  EXPECT_THAT(linesOf(text).front().str(), HasSubstr("error:"));
  EXPECT_THAT(linesWith(text, "in local memory in"),
              ElementsAre(HasSubstr(
                  "'a' (64 bytes) and 'b' (64 bytes) live in local memory in 'two' on sm_90")));
}

TEST(Messages, ArraysAreJoinedOnlyForTheSameTargetsAndNeverAddedUp) {
  const Sandbox sandbox;
  sandbox.write("k.cu",
                R"(#define FILL(a) for (int i = 0; i < n; ++i) ++a[p[i] & 15]; *p += a[n & 15];
    __global__ void k(int *p, int n) {
      { int t[16] = {}; FILL(t) }
      { int t[16] = {}; FILL(t) }
    #if __CUDA_ARCH__ >= 900
      int late[16] = {}; FILL(late)
    #endif
    })");
  EXPECT_THAT(
      linesWith(sandbox.cuspill("check k.cu --arch 80,90").out, "warning:"),
      ElementsAre(
          HasSubstr(
              "2 arrays named 't' (64 bytes each) live in local memory in 'k' on sm_80 and sm_90"),
          AllOf(HasSubstr("'late' lives"), Not(HasSubstr("sm_80")))));
}

TEST(Messages, TheCauseOfAnotherInstantiationsSpillIsKept) {
  const Sandbox sandbox;
  sandbox.write(
      "k.cu",
      R"(template <int P, int Q> __global__ void __launch_bounds__(1024) k(float *d, int n) {
      float p[P];
      float q[Q];
      for (int i = 0; i < P; ++i) p[i] = d[i * 1024 + threadIdx.x];
      for (int i = 0; i < Q; ++i) q[i] = d[i * 2048 + threadIdx.x];
      while (n--) {
    #pragma unroll
        for (int i = 0; i < P; ++i) p[i] += p[(i + 1) % P] * q[0];
    #pragma unroll
        for (int i = 0; i < Q; ++i) q[i] += q[(i + 1) % Q] * p[0];
      }
      for (int i = 0; i < P; ++i) d[i * 1024 + threadIdx.x] = p[i];
      for (int i = 0; i < Q; ++i) d[i * 2048 + threadIdx.x] = q[i];
    }
    template __global__ void k<80, 2>(float *, int);
    template __global__ void k<2, 96>(float *, int);)");
  const std::string text = sandbox.cuspill("check k.cu --arch 90").out;
  EXPECT_THAT(linesWith(text, "warning:"), SizeIs(1));
  EXPECT_THAT(linesWith(text, "[cuspill-local-array]"),
              UnorderedElementsAre(HasSubstr("'p'"), HasSubstr("'q'")));
}

TEST(Messages, ANewSpillIsPartOfItsRegressionAndCountsOnceWhenItIsKnown) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn(replaceAll(spilling, "80", "20")));
  sandbox.commit();
  sandbox.write("k.cu", withChurn(spilling));
  const std::string text = sandbox.cuspill("check k.cu --arch 90 --against HEAD").out;
  EXPECT_THAT(
      text, AllOf(HasSubstr(": 1 error;"), Not(HasSubstr("warning")), Not(HasSubstr("estimated"))));
  EXPECT_THAT(linesWith(text, "[cuspill-register-spill]"),
              ElementsAre(HasSubstr("note: 'k' spills")));
  EXPECT_THAT(linesWith(text, "' is spilled"),
              Each(testing::ResultOf(
                  [&](const std::string &line) { return StringRef(text).count(line); }, 1U)));
  sandbox.commit();
  EXPECT_THAT(sandbox.cuspill("check k.cu --arch 90 --against HEAD").out,
              HasSubstr("; 1 already in the baseline"));
}

TEST(Messages, ASpillOnOneTargetIsOneMessage) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("arch_regression.cu"));
  const std::string text = sandbox.cuspill("check k.cu --arch 90,120").out;
  EXPECT_THAT(linesWith(text, "warning: 'mlp_bounded'"), SizeIs(1));
  EXPECT_THAT(linesWith(text, "note: 'mlp_bounded' spills"),
              ElementsAre(HasSubstr("none on sm_90 [cuspill-arch-regression]")));
}

TEST(Messages, AKernelThatCannotStartLeadsTheTable) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn(spilling) + "__global__ void tiny(int *p) { *p = 1; }\n"
                                              "void go(int *p) { tiny<<<1, 2048>>>(p); }");
  const std::string text = sandbox.cuspill("check k.cu --arch 90").out;
  EXPECT_THAT(linesOf(StringRef(text).split("Worst kernels").second).at(2).str(),
              HasSubstr("tiny"));
}

TEST(Messages, ARegressionIsAtTheDefinitionThatWasEditedAndNeverAtAComment) {
  const Sandbox sandbox;
  sandbox.write("unused.h", "constexpr int base = 1;\n");
  sandbox.write("other.cu", "#include \"unused.h\"\n");
  sandbox.write("sizes.h", "constexpr int idle = 1;\n#define WIDE 20\nconstexpr int base = 10;\n"
                           "constexpr int cells = 2 * base;\n");
  sandbox.write("k.cu", withChurn(R"(
#include "sizes.h"
template <int N> __global__ void __launch_bounds__(1024) a(float *d, int n) { churn<N>(d, n); }
__global__ void __launch_bounds__(1024) b(float *d, int n) {
  churn<WIDE>(d, n); // first
}
void elsewhere(int *p) { constexpr int cells = 1; *p = cells; }
void go(float *d) { a<cells><<<1, 1024>>>(d, 1); })"));
  sandbox.commit();
  sandbox.edit("unused.h", "1", "2");
  sandbox.edit("sizes.h", "idle = 1", "idle = 2");
  sandbox.edit("sizes.h", "WIDE 20", "WIDE 84");
  sandbox.edit("sizes.h", "base = 10", "base = 40");
  sandbox.edit("k.cu", "// first", "/* second */");
  sandbox.edit("k.cu", "cells = 1", "cells = 3");
  const std::string text = sandbox.cuspill("check . --arch 90 --against HEAD").out;
  EXPECT_THAT(linesWith(text, "error:"),
              UnorderedElementsAre(HasSubstr("sizes.h:3:15: error: 'a<80>'"),
                                   HasSubstr("sizes.h:2:9: error: 'b'")));
  EXPECT_THAT(linesWith(text, "edited here"),
              UnorderedElementsAre(HasSubstr("'base'"), HasSubstr("'WIDE'")));
  EXPECT_THAT(text, Not(HasSubstr("its code has changed")));
}

TEST(Messages, AnEditedTraitIsFoundBehindALocalOfItsName) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn(R"(
struct Traits { static constexpr int items = 20; };
template <class T> __global__ void __launch_bounds__(1024) k(float *d, int n) {
  constexpr int items = T::items;
  churn<items>(d, n);
}
template __global__ void k<Traits>(float *, int);)"));
  sandbox.commit();
  sandbox.edit("k.cu", "items = 20", "items = 80");
  const Json finding = sandbox.check("k.cu --arch 90 --against HEAD").finding("cuspill-regression");
  EXPECT_THAT(linesOf(sandbox.read("k.cu"))[finding["line"].number() - 1].str(),
              HasSubstr("items = 80"));
}

TEST(Messages, TwoToolkitsGiveOneFinding) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn(spilling));
  const std::string text =
      sandbox
          .cuspill(formatted("check k.cu --arch 90 --nvcc {0} --nvcc {1}", sandbox.wrapNvcc(""),
                             toolFrom("CUSPILL_TEST_NVCC")))
          .out;
  EXPECT_THAT(linesWith(text, "warning:"), SizeIs(1));
  EXPECT_THAT(text, HasSubstr("12.8"));
}

TEST(Messages, ARegressionIsAtTheLaunchThatChangedAndSaysWhatImproved) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn(R"(
template <int N, int B> __global__ void __launch_bounds__(1024, B) k(float *d, int n) { churn<N>(d, n); }
void go(float *d) {
  k<44, 1><<<1, 1024>>>(d, 1);
})"));
  sandbox.commit();
  sandbox.edit("k.cu", "k<44, 1>", "k<44, 2>");
  const Json finding = sandbox.check("k.cu --arch 90 --against HEAD").finding("cuspill-regression");
  EXPECT_THAT(linesOf(sandbox.read("k.cu"))[finding["line"].number() - 1].str(),
              HasSubstr("k<44, 2>"));
  EXPECT_THAT(finding["message"].text(),
              AllOf(HasSubstr("spills 0 → "), HasSubstr("; better: occupancy 50% → 100%")));
}

TEST(Messages, NoCharacterOfTheSourceReordersTheTerminalsText) {
  const Sandbox sandbox;
  sandbox.write("k.cu",
                withChurn(replaceAll(
                    spilling, "\n",
                    " // \xE2\x80\xAE a \xE2\x81\xA6 b \xE2\x80\xAC\xE2\x81\xA9\xE2\x80\xAC\n")));
  EXPECT_THAT(sandbox.cuspill("check k.cu --arch 90").out,
              AllOf(HasSubstr("\\u202e a \\u2066"), Not(HasSubstr("\xE2\x80")),
                    Not(HasSubstr("\xE2\x81"))));
}

} // namespace
} // namespace cuspill::test
