#include "report/Table.h"
#include "tests/support/Oracle.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

Json explained(StringRef source, const std::string &kernel, const std::string &more = "") {
  const Sandbox sandbox;
  sandbox.write("k.cu", source);
  const Result result =
      sandbox.cuspill("explain k.cu --arch 90 --format json --kernel " + kernel + more);
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.json()["kernels"].items(), SizeIs(1));
  return result.json()["kernels"][0]["targets"][0];
}

int sumOf(const Json &list, StringRef key) {
  int sum = 0;
  for (const Json &item : list.items())
    sum += item[key].number();
  return sum;
}

TEST(Explain, ASpillingKernelHasItsCapItsLinesItsVariablesAndItsFrame) {
  const Json target = explained(caseText("unroll.cu"), "unroll_96");
  EXPECT_EQ(target["cap_origin"].text(), "launch-bounds");
  const Sandbox lifted;
  lifted.write("k.cu", replaceAll(caseText("unroll.cu"), "__launch_bounds__(1024)", ""));
  EXPECT_EQ(target["uncapped_registers"].number(), ptxasRows(lifted, "k.cu -arch=sm_90").back()[0]);

  EXPECT_EQ(target["live"][0]["name"].text(), "held");
  EXPECT_EQ(target["live"][0]["registers"].number(), 96);
  EXPECT_EQ(sumOf(target["live"], "registers") + 4, target["estimate"]["demand"].number());
  std::map<int, std::pair<int, int>> lines;
  for (const Json &line : target["lines"].items())
    lines[line["line"].number()] = {line["registers"].number(), line["loop_depth"].number()};
  EXPECT_THAT(lines.at(10), testing::Pair(testing::Ge(96), 2));
  EXPECT_THAT(lines.at(17), testing::Pair(testing::Ge(96), 0)); // the call that inlines it
  EXPECT_THAT(target["frame"].texts("kind"), ElementsAre("spill"));
  EXPECT_EQ(sumOf(target["frame"], "bytes"), target["measured"]["stack_bytes"].number());
}

TEST(Explain, AKernelThatDoesNotSpillIsNotSaidToHaveBeenStopped) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k(int *p) { *p = 1; }");
  EXPECT_THAT(sandbox.cuspill("explain k.cu --arch 90").out,
              HasSubstr("On sm_90, the architecture caps it at 255 registers.\n"));
}

TEST(Explain, SpillLinesHaveTheirLoopDepth) {
  const Json spill = explained(caseText("unroll.cu"), "unroll_96",
                               " --nvcc " + toolFrom("CUSPILL_TEST_NVCC"))["spill_lines"][0];
  EXPECT_THAT(std::pair(spill["line"].number(), spill["loop_depth"].number()),
              testing::AnyOf(std::pair(10, 1), std::pair(8, 1)));
}

TEST(Explain, ACallDoesNotInflateTheCountAndItsCostIsNamed) {
  const Json target = explained(caseText("math.cu"), "angle");
  EXPECT_NEAR(target["estimate"]["registers"].number(), target["measured"]["registers"].number(),
              4);
  EXPECT_THAT(target["routines"].texts("subject"), ElementsAre("atan2f"));
}

TEST(Explain, EachByteOfTheFrameHasAPurpose) {
  const Json target = explained(R"(#include <cstdio>
    __global__ void k(int *p) { int bins[16] = {}; ++bins[p[0]]; printf("%d %d", bins[p[1]], p[2]); })",
                                "k");
  EXPECT_EQ(target["frame"].the("kind", "variable")["bytes"].number(), 64);
  EXPECT_THAT(target["frame"].the("kind", "printf")["bytes"].number(),
              testing::AnyOf(8, 16)); // padded
  EXPECT_EQ(sumOf(target["frame"], "bytes"), target["measured"]["stack_bytes"].number());
}

TEST(Explain, OccupancyStepsLieOnBothSides) {
  const Json target = explained(caseText("occupancy.cu"), "ring<120>");
  EXPECT_EQ(target["step_up"]["registers"].number(), 80);
  EXPECT_EQ(target["step_down"]["registers"].number(), 129);
}

TEST(Explain, VectorLoadsThatAreKeptInPartLoseRegistersToAlignment) {
  constexpr const char *source = R"(__global__ void k(const float4 *in, float *out) {
    float4 v[8];
    for (int i = 0; i < 8; ++i) v[i] = in[i * 32 + threadIdx.x];
    __syncthreads();
    for (int i = 0; i < 8; ++i) out[i * 32 + threadIdx.x] = v[i].x * v[i].y * v[i].z; })";
  EXPECT_GE(explained(source, "k")["shares"]["vector-alignment"].number(), 8);
  EXPECT_EQ(explained(caseText("unroll.cu"), "unroll_96")["shares"]["vector-alignment"].number(),
            0);
}

TEST(Explain, TheTextFitsAHundredColumnsAndAMisspeltKernelIsAnError) {
  const Sandbox sandbox;
  sandbox.write(
      "k.cu",
      withChurn(
          "__global__ void __launch_bounds__(1024) tight(float *d, int n) { churn<96>(d, n); }\n"));
  const std::string text = sandbox.cuspill("explain k.cu --arch 80,90 --all --sass").out;
  EXPECT_THAT(text,
              AllOf(HasSubstr("####++++"), HasSubstr("'held'"), HasSubstr("with the cap lifted")));
  for (const StringRef line : linesOf(text))
    EXPECT_LE(widthOf(line), 100U) << line.str();
  const Result misspelt = sandbox.cuspill("explain k.cu --arch 90 --kernel tihgt");
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_THAT(misspelt.err, HasSubstr("did you mean 'tight'?"));
}

} // namespace

} // namespace cuspill::test
