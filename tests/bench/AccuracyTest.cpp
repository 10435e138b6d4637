#include "bench/Collect.h"
#include "bench/Score.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

using namespace bench;

/// The limits leave room for other toolkits than the one that docs/accuracy.md names.
TEST(Accuracy, TheCommittedCorpusIsEstimatedAsWellAsEver) {
  const Sandbox sandbox;
  // Only CUTLASS: its package's folder may also hold another toolkit's CUB.
  sandbox.shell(formatted("mkdir include; ln -s '{0}/cutlass' '{0}/cute' include; "
                          "\"$CUSPILL-bench\" accuracy '{1}' --arch 80,120 --save samples.tsv -- "
                          "--expt-relaxed-constexpr -Iinclude",
                          toolFrom("CUSPILL_TEST_CUTLASS"), sourcePath("bench/corpus")));
  Samples samples;
  ASSERT_EQ(llvm::toString(readSamples(sandbox.path("samples.tsv"), samples)), "");
  EXPECT_THAT(samples.files.at("corpus"), testing::Pair(6, 6));
  std::array<std::vector<Sample>, 2> scored;
  for (const Sample &sample : samples.all)
    scored.at(sample.capped).push_back(sample);
  SCOPED_TRACE(scoreTable(samples));
  const Score built = scoreOf(scored[0]);
  EXPECT_GE(built.definitions, 35U);
  EXPECT_EQ(built.assembled, 1);
  EXPECT_LE(built.medianError, 0.06);
  EXPECT_LE(built.tailError, 0.3);
  EXPECT_GE(built.inRange, 0.75);
  EXPECT_LE(built.medianWidth, 0.32);
  EXPECT_GE(built.memoryPrecision, 0.9);
  EXPECT_GE(built.memoryRecall, 0.9);
  const Score capped = scoreOf(scored[1]);
  EXPECT_GE(capped.spillPrecision, 0.8);
  EXPECT_GE(capped.spillRecall, 0.7);
}

TEST(Score, ATemplateWeighsAsMuchAsAPlainKernel) {
  std::vector<Sample> scored(300, {.definition = "template",
                                   .registers = 100,
                                   .spillBytes = 4,
                                   .estimate = {.registers = 150, .spill = true}});
  for (const char *name : {"one", "other"})
    scored.push_back({.definition = name,
                      .registers = 100,
                      .estimate = {.registers = 110, .low = 90, .high = 130, .spill = true}});
  const Score score = scoreOf(scored);
  EXPECT_NEAR(score.medianError, 0.1, 1e-6);
  EXPECT_NEAR(score.tailError, 0.5, 1e-6);
  EXPECT_NEAR(score.inRange, 2.0 / 3, 1e-6);
  EXPECT_NEAR(score.spillPrecision, 1.0 / 3, 1e-6);
  EXPECT_NEAR(score.spillRecall, 1, 1e-6);
}

TEST(Causes, TakingTheFirstCauseAwayLowersTheFigures) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("call.cu") + caseText("unroll.cu"));
  sandbox.shell("sed -i '/ unroll_8(/d' k.cu"); // It has too few registers to lose any.
  EXPECT_THAT(sandbox.shell("\"$CUSPILL-bench\" causes . --arch 90 2>&1"),
              AllOf(HasSubstr("| noinline-call | 1 | 1 | 100% |"),
                    HasSubstr("| local-array | 1 | 1 | 100% |"),
                    Not(HasSubstr("no lower without"))));
}

TEST(Spills, GeneratedKernelsGetTheNameThatIsKnown) {
  const Sandbox sandbox;
  const std::string table = sandbox.shell("\"$CUSPILL-bench\" names --arch 90");
  const Strings total = wordsOf(StringRef(table).split("| all |").second.split('\n').first);
  ASSERT_THAT(total, SizeIs(6)) << table;
  EXPECT_GE(100 * std::stoi(total[2]), 90 * std::stoi(total[0])) << table;
}

TEST(Spills, TheCoverageCountsEachSpilledByte) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("unroll.cu"));
  EXPECT_THAT(sandbox.shell("\"$CUSPILL-bench\" spills . --arch 90"), HasSubstr("| 100% | 100% |"));
}

TEST(Speed, TheBenchmarkRunsOnACopy) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("math.cu"));
  sandbox.write(
      "compile_commands.json",
      formatted(
          R"([{{"directory": "{0}", "file": "k.cu", "command": "nvcc -gencode arch=compute_90,code=[compute_90,sm_90] -c k.cu -o k.o"}])",
          sandbox.path()));
  const std::string before = sandbox.listing();
  EXPECT_THAT(sandbox.shell("\"$CUSPILL-bench\" speed . k.cu"),
              AllOf(HasSubstr("| cold check |"),
                    HasSubstr("| editor, assembled, k.cu (8 kernels) |"), Not(HasSubstr("nan"))));
  EXPECT_EQ(sandbox.listing(), before);
}

} // namespace

} // namespace cuspill::test
