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
              ElementsAre(HasSubstr("'a' and 'b' live in local memory in 'two': 128 bytes")));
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
