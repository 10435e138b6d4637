// Each test runs all the checks, so a case also shows that no other check fires on it.

#include "checks/RunChecks.h"
#include "tests/support/Sandbox.h"
#include "tests/unit/Facts.h"

namespace cuspill::test {
namespace {

/// One line a finding: "k.cu:2: cuspill-register-spill: 'k' spills …".
Strings findingsIn(const Kernel &kernel, const Config &config = {}, const Diff &diff = {}) {
  Strings lines;
  for (const Finding &finding : runChecks(resultsOf({kernel}), diff, configsOf(config)))
    lines.push_back(formatted("{0}:{1}: {2}: {3}", finding.location.file, finding.location.line,
                              finding.check, finding.message));
  return lines;
}

Strings findingsIn(const TargetFacts &facts, const Config &config = {}) {
  return findingsIn(kernelWith({facts}), config);
}

testing::Matcher<std::string> finding(StringRef check, unsigned line, StringRef text) {
  return AllOf(testing::StartsWith(formatted("k.cu:{0}: {1}: ", line, check)),
               HasSubstr(text.str()));
}

/// For a kernel that does not spill, but whose 100 registers are above the threshold. At the
/// default of 25%, a cause must hold 25 of them.
Strings findingsForCauses(std::vector<Cause> causes) {
  return findingsIn(withCauses(measuredAs({.registers = 100}), std::move(causes)),
                    {.thresholds = {.registers = 99}});
}

TEST(RegisterSpillRule, AMeasuredSpillFiresFromTheThreshold) {
  const Config config{.thresholds = {.spillBytes = 40}};
  EXPECT_THAT(findingsIn(measuredAs({.spillStoreBytes = 40}), config),
              ElementsAre(finding("cuspill-register-spill", kernelLine,
                                  "'k' spills 40 bytes per thread on sm_90")));
  EXPECT_THAT(findingsIn(measuredAs({.spillStoreBytes = 39}), config), IsEmpty());
}

TEST(RegisterSpillRule, NamesTheWorstTargetFirst) {
  EXPECT_THAT(findingsIn(kernelWith({measuredAs({.spillStoreBytes = 40}, sm(80)),
                                     measuredAs({.spillStoreBytes = 78}, sm(90))})),
              ElementsAre(finding("cuspill-register-spill", kernelLine,
                                  "78 bytes per thread on sm_90, 40 on sm_80")));
}

TEST(RegisterSpillRule, AnEstimatedSpillFiresUnlessPtxasRefutesIt) {
  TargetFacts facts =
      estimatedAs({.demand = 300, .demandLow = 270, .demandHigh = 340, .spill = true});
  EXPECT_THAT(findingsIn(facts), ElementsAre(finding("cuspill-register-spill", kernelLine,
                                                     "about 300 registers (270 to 340)")));
  facts.measured = measuredAs({.registers = 250}).measured;
  EXPECT_THAT(findingsIn(facts), IsEmpty());
}

TEST(LocalArrayRule, AVariableInMemoryFiresFromTheThreshold) {
  const TargetFacts facts = withVariableInMemory(
      measuredAs({.stackBytes = 64}),
      {.name = "bins", .location = atLine(3), .bytes = 64, .reason = MemoryReason::RunTimeIndex});
  EXPECT_THAT(
      findingsIn(facts, {.thresholds = {.localBytes = 64}}),
      ElementsAre(finding("cuspill-local-array", 3,
                          "'bins' lives in local memory in 'k': 64 bytes per thread on sm_90")));
  EXPECT_THAT(findingsIn(facts, {.thresholds = {.localBytes = 65}}), IsEmpty());
}

TEST(LocalArrayRule, AnArrayInRegistersFiresFromAQuarterOfThem) {
  EXPECT_THAT(
      findingsForCauses({{CauseKind::LocalArray, atLine(3), "held", 25}}),
      ElementsAre(finding("cuspill-local-array", 3, "'held' holds an estimated 25 registers")));
  EXPECT_THAT(findingsForCauses({{CauseKind::LocalArray, atLine(3), "held", 24}}), IsEmpty());
}

TEST(LocalArrayRule, AnArrayInRegistersIsBlamedOnlyForASpillOfAQuarterOfItsSize) {
  const auto spilling = [](int bytes) {
    return withCauses(measuredAs({.registers = 255, .spillStoreBytes = bytes}),
                      {{CauseKind::LocalArray, atLine(3), "tile", 128}});
  };
  EXPECT_THAT(findingsIn(spilling(128)),
              ElementsAre(finding("cuspill-register-spill", kernelLine, "128 bytes"),
                          finding("cuspill-local-array", 3, "which spills 128 bytes")));
  EXPECT_THAT(findingsIn(spilling(124)),
              ElementsAre(finding("cuspill-register-spill", kernelLine, "124 bytes")));
  EXPECT_THAT(findingsIn(spilling(0)), IsEmpty());
}

TEST(LocalArrayRule, ACauseIsShownOnlyIfTheEstimateExplainsSeventyPercentOfTheRegisters) {
  const Config config{.thresholds = {.registers = 99}};
  TargetFacts facts =
      withCauses(measuredAs({.registers = 100}), {{CauseKind::LocalArray, atLine(3), "held", 60}});
  facts.estimate->demand = 70;
  EXPECT_THAT(findingsIn(facts, config),
              ElementsAre(finding("cuspill-local-array", 3, "60 registers")));
  facts.estimate->demand = 69;
  EXPECT_THAT(findingsIn(facts, config), IsEmpty());
}

TEST(UnrolledLoopRule, FiresFromFourLiveCopies) {
  Cause loop{.kind = CauseKind::UnrolledLoop, .location = atLine(5), .registers = 32, .count = 4};
  EXPECT_THAT(findingsForCauses({loop}),
              ElementsAre(finding("cuspill-unrolled-loop", 5,
                                  "keeps 4 values live, an estimated 32 registers")));
  loop.count = 3;
  EXPECT_THAT(findingsForCauses({loop}), IsEmpty());
}

TEST(NoinlineCallRule, FiresAtACallThatForcesTheAuthorsVariableIntoMemory) {
  LocalVariable state{.name = "state",
                      .location = atLine(3),
                      .bytes = 48,
                      .reason = MemoryReason::PassedToCall,
                      .forcedAt = atLine(6),
                      .callee = "advance"};
  EXPECT_THAT(findingsIn(withVariableInMemory(measuredAs({.stackBytes = 48}), state)),
              ElementsAre(finding(
                  "cuspill-noinline-call", 6,
                  "'advance' is not inlined, so 'state' lives in local memory in 'k': 48 bytes")));
  state.location.library = true;
  EXPECT_THAT(findingsIn(withVariableInMemory(measuredAs({.stackBytes = 48}), state)), IsEmpty());
}

TEST(NoinlineCallRule, FiresAtACallThatAddsAQuarterOfTheRegisters) {
  EXPECT_THAT(findingsForCauses({{CauseKind::OutOfLineCall, atLine(6), "advance", 25}}),
              ElementsAre(finding("cuspill-noinline-call", 6,
                                  "'advance' is not inlined and adds an estimated 25 registers")));
  EXPECT_THAT(findingsForCauses({{CauseKind::OutOfLineCall, atLine(6), "advance", 24}}), IsEmpty());
}

TEST(PreciseMathRule, FiresAtARoutineThatAddsAQuarterOfTheRegisters) {
  EXPECT_THAT(findingsForCauses({{CauseKind::PreciseMath, atLine(7), "pow", 25}}),
              ElementsAre(finding("cuspill-precise-math", 7,
                                  "this precise pow adds an estimated 25 registers")));
  EXPECT_THAT(findingsForCauses({{CauseKind::PreciseMath, atLine(7), "pow", 24}}), IsEmpty());
}

TEST(PreciseMathRule, OnlyAccidentalDoublesCountTogether) {
  Cause first{CauseKind::PreciseMath, atLine(7), "division", 16};
  Cause second{CauseKind::PreciseMath, atLine(8), "sqrt", 14};
  EXPECT_THAT(findingsForCauses({first, second}), IsEmpty());
  first.accidentalDouble = second.accidentalDouble = true;
  EXPECT_THAT(findingsForCauses({first, second}),
              ElementsAre(finding("cuspill-precise-math", 7,
                                  "in double precision and adds an estimated 30 registers")));
}

TEST(WideIndexRule, TheAuthorsWideValuesCountTogether) {
  const Cause first{.kind = CauseKind::WideIndex,
                    .location = atLine(4),
                    .subject = "offsets",
                    .registers = 16,
                    .count = 16};
  Cause second{.kind = CauseKind::WideIndex, .location = atLine(5), .registers = 9, .count = 9};
  EXPECT_THAT(findingsForCauses({first, second}),
              ElementsAre(finding("cuspill-wide-index", 4,
                                  "16 of them in 'offsets', add an estimated 25 registers")));
  second.location.library = true;
  EXPECT_THAT(findingsForCauses({first, second}), IsEmpty());
}

TEST(ParameterCopyRule, ACopiedParameterFiresFromTheThreshold) {
  const TargetFacts facts =
      withVariableInMemory(measuredAs({.stackBytes = 256}), {.name = "table",
                                                             .location = atLine(3),
                                                             .bytes = 256,
                                                             .parameter = 1,
                                                             .reason = MemoryReason::PassedToCall});
  EXPECT_THAT(
      findingsIn(facts, {.thresholds = {.localBytes = 256}}),
      ElementsAre(finding("cuspill-parameter-copy", 3,
                          "'table' of 'k' is copied to each thread's stack: 256 bytes on sm_90")));
  EXPECT_THAT(findingsIn(facts, {.thresholds = {.localBytes = 257}}), IsEmpty());
}

TEST(OccupancyCliffRule, FiresWithinFourRegistersOfAnotherBlock) {
  EXPECT_THAT(
      findingsIn(kernelWith({measuredAs({.registers = 68})}, {{.threads = 256}})),
      ElementsAre(finding(
          "cuspill-occupancy-cliff", kernelLine,
          "68 registers on sm_90; 64 would fit 4 blocks of 256 threads on an SM instead of 3")));
  EXPECT_THAT(findingsIn(kernelWith({measuredAs({.registers = 69})}, {{.threads = 256}})),
              IsEmpty());
}

TEST(OccupancyCliffRule, IsSilentAtHighOccupancyAndWithTheBlocksThatWereAskedFor) {
  EXPECT_THAT(findingsIn(kernelWith({measuredAs({.registers = 33})}, {{.threads = 256}})),
              IsEmpty());
  EXPECT_THAT(
      findingsIn(withBounds(measuredAs({.registers = 68}), {.maxThreads = 256, .minBlocks = 3})),
      IsEmpty());
}

TEST(LaunchFailureRule, FiresAtALaunchThatTheRegistersDoNotAllow) {
  const KernelLaunch launch{.location = atLine(20), .threads = 1024};
  EXPECT_THAT(findingsIn(kernelWith({measuredAs({.registers = 65})}, {launch})),
              ElementsAre(finding("cuspill-launch-failure", 20,
                                  "with 65 registers per thread a block has at most 896 threads")));
  EXPECT_THAT(findingsIn(kernelWith({measuredAs({.registers = 64})}, {launch})), IsEmpty());
}

TEST(LaunchFailureRule, EstimatedRegistersStopNoLaunch) {
  EXPECT_THAT(
      findingsIn(kernelWith({estimatedAs({.registers = 200, .demand = 200})}, {{.threads = 1024}})),
      IsEmpty());
}

TEST(LaunchBoundsRule, FiresIfAnSmCannotHoldTheThreads) {
  const LaunchBounds bounds{.maxThreads = 1024, .minBlocks = 2, .location = atLine(1)};
  EXPECT_THAT(findingsIn(withBounds(estimatedAs({}, sm(86)), bounds)),
              ElementsAre(finding("cuspill-launch-bounds", 1, "an SM holds at most 1536 threads")));
  EXPECT_THAT(findingsIn(withBounds(estimatedAs({}, sm(90)), bounds)), IsEmpty());
}

TEST(LaunchBoundsRule, FiresIfSharedMemoryLeavesRoomForTooFewBlocks) {
  const TargetFacts facts = measuredAs({.registers = 32, .sharedBytes = 49152});
  EXPECT_THAT(
      findingsIn(withBounds(facts, {.maxThreads = 256, .minBlocks = 5, .location = atLine(1)})),
      ElementsAre(finding("cuspill-launch-bounds", 1,
                          "49152 bytes of shared memory an SM holds only 4 blocks")));
  EXPECT_THAT(findingsIn(withBounds(facts, {.maxThreads = 256, .minBlocks = 4})), IsEmpty());
}

TEST(ArchRegressionRule, FiresFromHalfAsManyRegistersAgain) {
  const TargetFacts better = measuredAs({.registers = 80}, sm(80));
  EXPECT_THAT(findingsIn(kernelWith({better, measuredAs({.registers = 120}, sm(90))})),
              ElementsAre(finding("cuspill-arch-regression", kernelLine,
                                  "120 registers on sm_90, and 80 on sm_80")));
  EXPECT_THAT(findingsIn(kernelWith({better, measuredAs({.registers = 119}, sm(90))})), IsEmpty());
}

TEST(ArchRegressionRule, FiresForASpillOnOneArchitectureUnlessTheOtherHasAStub) {
  Kernel kernel = kernelWith({measuredAs({.registers = 250}, sm(80)),
                              measuredAs({.registers = 255, .spillStoreBytes = 24}, sm(90))});
  const auto spill = finding("cuspill-register-spill", kernelLine, "24 bytes");
  EXPECT_THAT(findingsIn(kernel),
              ElementsAre(spill, finding("cuspill-arch-regression", kernelLine,
                                         "24 bytes per thread on sm_90, and none on sm_80")));
  kernel.targets.front().measured->instructions = 2;
  EXPECT_THAT(findingsIn(kernel), ElementsAre(spill));
}

TEST(ToolkitRegressionRule, FiresFromThirtyTwoMoreRegisters) {
  const TargetFacts older = measuredAs({.registers = 32}, sm(90, "12.8.93"));
  EXPECT_THAT(
      findingsIn(kernelWith({older, measuredAs({.registers = 64}, sm(90, "13.0.88"))})),
      ElementsAre(finding("cuspill-toolkit-regression", kernelLine,
                          "64 registers on sm_90 with CUDA 13.0, and 32 on sm_90 with CUDA 12.8")));
  EXPECT_THAT(findingsIn(kernelWith({older, measuredAs({.registers = 63}, sm(90, "13.0.88"))})),
              IsEmpty());
}

TEST(ToolkitRegressionRule, FiresFromSixteenMoreBytesOfSpill) {
  const TargetFacts older = measuredAs({.spillStoreBytes = 40}, sm(90, "12.8.93"));
  EXPECT_THAT(
      findingsIn(kernelWith({older, measuredAs({.spillStoreBytes = 56}, sm(90, "13.0.88"))})),
      ElementsAre(finding("cuspill-register-spill", kernelLine, "56 bytes"),
                  finding("cuspill-toolkit-regression", kernelLine,
                          "56 bytes per thread on sm_90 with CUDA 13.0, and 40")));
  EXPECT_THAT(
      findingsIn(kernelWith({older, measuredAs({.spillStoreBytes = 55}, sm(90, "13.0.88"))})),
      ElementsAre(finding("cuspill-register-spill", kernelLine, "55 bytes")));
}

TEST(RegressionRule, FiresAboveABudget) {
  const Config config{.kernels = {{.patterns = {"k"}, .budget = {.registers = 64}}}};
  EXPECT_THAT(
      findingsIn(measuredAs({.registers = 65}), config),
      ElementsAre(finding("cuspill-regression", kernelLine, "65 registers where 64 are allowed")));
  EXPECT_THAT(findingsIn(measuredAs({.registers = 64}), config), IsEmpty());
}

TEST(RegressionRule, FiresAtTheEditedLineIfTheComparisonHasARegression) {
  const Kernel kernel = kernelWith({measuredAs({.stackBytes = 64})});
  Diff diff;
  Comparison &comparison = diff.comparisons[kernel.id][sm(90)];
  comparison = {.before = TargetRecord{.figures = {.stackBytes = 16}},
                .regressions = {RegressionKind::Stack},
                .changedLines = {atLine(5)}};
  EXPECT_THAT(findingsIn(kernel, {}, diff),
              ElementsAre(finding("cuspill-regression", 5,
                                  "worse than its baseline on sm_90: stack 16 → 64 bytes")));
  comparison.regressions.clear();
  EXPECT_THAT(findingsIn(kernel, {}, diff), IsEmpty());
}

TEST(RegressionRule, FiresForANewKernelThatSpills) {
  const Kernel kernel = kernelWith({measuredAs({.spillStoreBytes = 24})});
  Diff diff;
  diff.comparisons[kernel.id][sm(90)] = {.regressions = {RegressionKind::Spill}};
  EXPECT_THAT(
      findingsIn(kernel, {}, diff),
      ElementsAre(finding("cuspill-register-spill", kernelLine, "24 bytes"),
                  finding("cuspill-regression", kernelLine, "the new kernel 'k' spills 24 bytes")));
}

} // namespace
} // namespace cuspill::test
