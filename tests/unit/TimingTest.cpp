#include "suggest/Patch.h"
#include "tests/support/Sandbox.h"
#include "timing/CompareRuns.h"
#include "timing/UnifiedDiff.h"

#include <random>

namespace cuspill::test {
namespace {

using Verdict = Timing::Verdict;

/// Adds a run to each side until the verdict is final, as cuspill-time does.
Timing timed(llvm::function_ref<double(bool changed, size_t run)> nanoseconds) {
  std::array<std::vector<RecordedRun>, 2> sides;
  while (true) {
    for (const bool changed : {false, true})
      sides.at(changed).push_back(
          {{{{"k", "k()", "shape"}, {10, nanoseconds(changed, sides.at(changed).size())}}}});
    if (const RunComparison result = compareRuns(sides[0], sides[1], TimedKernel{"k"});
        result.isFinal)
      return result.timing;
  }
}

TEST(Timing, NoiseAloneIsSeldomCalledAChangeAndAChangeBeyondItIsFound) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::normal_distribution<double> noise(1, 0.05);
  std::map<Verdict, unsigned> equal;
  std::map<Verdict, unsigned> faster;
  for (unsigned trial = 0; trial < 500; ++trial) {
    ++equal[*timed([&](bool, size_t) { return 1000 * noise(random); }).verdict];
    ++faster[*timed([&](bool changed, size_t) {
                return (changed ? 800 : 1000) * noise(random);
              }).verdict];
  }
  EXPECT_GE(equal[Verdict::Same], 490U);
  EXPECT_GE(faster[Verdict::Faster], 495U);
}

TEST(Timing, ASteadyChangeOfOnePercentIsNoneAndOneDisturbedRunHidesNothing) {
  EXPECT_EQ(timed([](bool changed, size_t) { return changed ? 990 : 1000; }).verdict,
            Verdict::Same);
  const Timing disturbed =
      timed([](bool changed, size_t run) { return changed && run != 2 ? 500 : 1000 + run; });
  EXPECT_EQ(disturbed.verdict, Verdict::Faster);
  EXPECT_EQ(disturbed.afterNs, 500U);
  EXPECT_EQ(disturbed.runs, mostRuns);
}

TEST(Timing, LaunchesOfOtherShapesAreNotCompared) {
  const RecordedRun before{{{{"k", "k()", "256 threads"}, {1, 1000}}}};
  const RecordedRun after{{{{"k", "k()", "512 threads"}, {1, 10}}}};
  const Timing timing = compareRuns(before, after, TimedKernel{"k"}).timing;
  EXPECT_FALSE(timing.verdict);
  EXPECT_EQ(timing.toJson(), nullptr);
}

TEST(Timing, APatchOfSuggestGivesTheEditedTextAndCannotLeaveTheProject) {
  std::string text;
  for (unsigned line = 1; line <= 30; ++line)
    text += formatted("-- line {0}\r\n", line);
  const std::vector<Fix::Edit> edits{{{"a b.cu", 1, 1}, 2, "x\r\ny"}, {{"a b.cu", 30, 4}, 0, "z"}};
  const auto files = must(hunksByFile(unifiedDiff({{"a b.cu", text}}, edits)));
  EXPECT_EQ(must(withHunks(text, files.at("a b.cu"))), edited(text, "a b.cu", edits));
  EXPECT_THAT(errorOf(hunksByFile("--- a/../x\n+++ b/../x\n")), HasSubstr("not in the project"));
}

} // namespace
} // namespace cuspill::test
