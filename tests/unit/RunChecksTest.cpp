#include "checks/RunChecks.h"
#include "tests/support/Sandbox.h"
#include "tests/unit/Facts.h"

namespace cuspill::test {
namespace {

/// One line a finding: "warning: cuspill-register-spill", and " (known)" if the baseline has it.
Strings levelsOf(const Findings &findings) {
  Strings lines;
  for (const Finding &finding : findings)
    lines.push_back(formatted("{0}: {1}{2}", nameOf(finding.level), finding.check,
                              finding.known ? " (known)" : ""));
  return lines;
}

Strings levelsIn(const Kernel &kernel, const Config &config = {}) {
  return levelsOf(runChecks(resultsOf({kernel}), {}, configsOf(config)));
}

Strings levelsAgainst(const Comparison &comparison, const Kernel &kernel) {
  Diff diff;
  diff.comparisons[kernel.id][sm(90)] = comparison;
  return levelsOf(runChecks(resultsOf({kernel}), diff, {}));
}

Kernel spillingKernel() { return kernelWith({measuredAs({.spillStoreBytes = 40})}); }
Kernel unlaunchableKernel() {
  return kernelWith({measuredAs({.registers = 128})}, {{.threads = 1024}});
}

TEST(RunChecks, EachCheckHasItsDefaultLevel) {
  EXPECT_THAT(levelsIn(spillingKernel()), ElementsAre("warning: cuspill-register-spill"));
  EXPECT_THAT(levelsIn(unlaunchableKernel()), ElementsAre("error: cuspill-launch-failure"));
}

TEST(RunChecks, TheConfigurationRaisesAndLowersALevel) {
  const Config config{.levels = {{"cuspill-register-spill", Level::Error},
                                 {"cuspill-launch-failure", Level::Note}}};
  EXPECT_THAT(levelsIn(spillingKernel(), config), ElementsAre("error: cuspill-register-spill"));
  EXPECT_THAT(levelsIn(unlaunchableKernel(), config), ElementsAre("note: cuspill-launch-failure"));
}

TEST(RunChecks, TurningACheckOffLeavesTheOthersOn) {
  const Config config{.levels = {{"cuspill-register-spill", Level::Off}}};
  EXPECT_THAT(levelsIn(spillingKernel(), config), IsEmpty());
  EXPECT_THAT(levelsIn(unlaunchableKernel(), config), ElementsAre("error: cuspill-launch-failure"));
}

TEST(RunChecks, AnEstimateIsNeverAnError) {
  const Kernel kernel =
      kernelWith({estimatedAs({.demand = 300, .spill = true})}, {{.threads = 2048}});
  EXPECT_THAT(levelsIn(kernel, {.levels = {{"cuspill-register-spill", Level::Error}}}),
              ElementsAre("warning: cuspill-register-spill", "warning: cuspill-launch-failure"));
}

TEST(RunChecks, AFigureFromBeforeLinkTimeOptimisationIsNeverAnError) {
  Kernel kernel = unlaunchableKernel();
  kernel.targets.front().measured->stage = Stage::BeforeLto;
  EXPECT_THAT(levelsIn(kernel), ElementsAre("warning: cuspill-launch-failure"));
}

TEST(RunChecks, NolintSilencesOnlyTheCheckThatItNames) {
  Results results = resultsOf({spillingKernel()});
  results.sources.replace("k.cu", "// NOLINTNEXTLINE(cuspill-register-spill)\nvoid k();\n");
  EXPECT_THAT(levelsOf(runChecks(results, {}, {})), IsEmpty());
  results.sources.replace("k.cu", "// NOLINTNEXTLINE(cuspill-local-array)\nvoid k();\n");
  EXPECT_THAT(levelsOf(runChecks(results, {}, {})), ElementsAre("warning: cuspill-register-spill"));
}

TEST(RunChecks, AFindingIsKnownUnlessTheKernelGotWorse) {
  EXPECT_THAT(levelsAgainst({.before = TargetRecord{}}, spillingKernel()),
              ElementsAre("warning: cuspill-register-spill (known)"));
  EXPECT_THAT(levelsAgainst({.before = TargetRecord{}, .regressions = {RegressionKind::Spill}},
                            spillingKernel()),
              ElementsAre("warning: cuspill-register-spill", "error: cuspill-regression"));
}

TEST(RunChecks, ALaunchFailureIsKnownUnlessTheLaunchesChanged) {
  EXPECT_THAT(levelsAgainst({.before = TargetRecord{}}, unlaunchableKernel()),
              ElementsAre("error: cuspill-launch-failure (known)"));
  EXPECT_THAT(
      levelsAgainst({.before = TargetRecord{}, .launchesChanged = true}, unlaunchableKernel()),
      ElementsAre("error: cuspill-launch-failure"));
}

TEST(RunChecks, ARegressionOnlyWarnsIfItIsUncertainOrFromAnotherToolkit) {
  const Kernel kernel = kernelWith({measuredAs({.stackBytes = 16})});
  EXPECT_THAT(
      levelsAgainst({.before = TargetRecord{}, .regressions = {RegressionKind::RuntimeFrame}},
                    kernel),
      ElementsAre("warning: cuspill-regression"));
  EXPECT_THAT(levelsAgainst({.before = TargetRecord{},
                             .mismatch = "the baseline is from another toolkit",
                             .regressions = {RegressionKind::Stack},
                             .excused = true},
                            kernel),
              ElementsAre("warning: cuspill-regression"));
}

} // namespace
} // namespace cuspill::test
