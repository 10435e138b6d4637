#include "baseline/Compare.h"
#include "baseline/Records.h"
#include "tests/support/Sandbox.h"
#include "tests/unit/Facts.h"

namespace cuspill::test {
namespace {

using enum RegressionKind;

Reference referenceOf(llvm::ArrayRef<Kernel> kernels, BaselineKind kind = BaselineKind::File) {
  return {.kind = kind, .name = "baseline", .records = baselineOf(kernels)};
}

Diff diffOf(const Kernel &before, const Kernel &after, const Tolerances &tolerances = {}) {
  return compare(referenceOf(before), resultsOf({after}), configsOf({.tolerances = tolerances}));
}

/// One line a change: "worse: k in k.cu on sm_90".
Strings changesIn(const Diff &diff) {
  Strings lines;
  for (const Change &change : diff.changes)
    lines.push_back(formatted("{0}: {1} in {2} on {3}", nameOf(change.status), change.kernel.name,
                              change.kernel.source, change.target.label()));
  return lines;
}

Comparison onlyComparison(const Diff &diff) {
  if (diff.comparisons.size() != 1 || diff.comparisons.begin()->second.size() != 1)
    throw std::runtime_error("expected one kernel to be compared on one target");
  return diff.comparisons.begin()->second.begin()->second;
}

std::vector<RegressionKind> regressionsOf(const Kernel &before, const Kernel &after,
                                          const Tolerances &tolerances = {}) {
  return onlyComparison(diffOf(before, after, tolerances)).regressions;
}

Kernel kernelUsing(const ResourceUsage &usage, const Target &target = sm(90)) {
  return kernelWith({measuredAs(usage, target)});
}

Kernel spilling(int bytes, const Target &target = sm(90)) {
  return kernelUsing({.registers = 255, .spillStoreBytes = bytes}, target);
}

Kernel launchedWith(unsigned threads, const ResourceUsage &usage) {
  return kernelWith({measuredAs(usage)}, {{.threads = threads}});
}

Kernel called(StringRef name, Kernel kernel) {
  kernel.id.name = name;
  kernel.id.signature = formatted("{0}(float*)", name);
  return kernel;
}

Kernel inSource(StringRef source, Kernel kernel) {
  kernel.id.source = kernel.location.file = source;
  return kernel;
}

TEST(Compare, WithoutABaselineNothingIsCompared) {
  const Diff diff = compare({}, resultsOf({spilling(8)}), {});
  EXPECT_THAT(diff.comparisons, IsEmpty());
  EXPECT_THAT(changesIn(diff), IsEmpty());
}

TEST(Compare, SpillLoadsThatGrowCountEvenIfTheStoresShrink) {
  const auto with = [](int stores, int loads) {
    return kernelUsing({.registers = 255, .spillStoreBytes = stores, .spillLoadBytes = loads});
  };
  EXPECT_THAT(regressionsOf(with(40, 40), with(32, 80)), ElementsAre(Spill));
  EXPECT_THAT(regressionsOf(with(40, 40), with(40, 80)), ElementsAre(Spill));
  EXPECT_THAT(regressionsOf(with(40, 40), with(32, 40)), IsEmpty());
}

TEST(Compare, AnUnchangedSpillIsNoChange) {
  const Diff diff = diffOf(spilling(40), spilling(40));
  EXPECT_THAT(onlyComparison(diff).regressions, IsEmpty());
  EXPECT_THAT(changesIn(diff), IsEmpty());
}

TEST(Compare, ASpillThatAppearsIsWorse) {
  const Diff diff = diffOf(spilling(0), spilling(4));
  EXPECT_THAT(onlyComparison(diff).regressions, ElementsAre(Spill));
  ASSERT_THAT(changesIn(diff), ElementsAre("worse: k in k.cu on sm_90"));
  EXPECT_EQ(diff.changes.front().before.value().spillBytes(), 0U);
  EXPECT_EQ(diff.changes.front().after.value().spillBytes(), 4U);
}

TEST(Compare, ASpillThatGrowsIsWorse) {
  EXPECT_THAT(regressionsOf(spilling(40), spilling(44)), ElementsAre(Spill));
}

TEST(Compare, ASpillThatShrinksIsAnImprovement) {
  EXPECT_THAT(changesIn(diffOf(spilling(40), spilling(36))),
              ElementsAre("improved: k in k.cu on sm_90"));
}

TEST(Compare, RegistersSavedAroundCallsAreNoSpill) {
  EXPECT_THAT(regressionsOf(kernelUsing({.registers = 32}),
                            kernelWith({withAbiSaves(
                                measuredAs({.registers = 32, .spillStoreBytes = 16}), 16)})),
              IsEmpty());
}

TEST(Compare, ASpillMayGrowByItsToleranceAndNoMore) {
  EXPECT_THAT(regressionsOf(spilling(40), spilling(56), {.spillBytes = 16}), IsEmpty());
  EXPECT_THAT(regressionsOf(spilling(40), spilling(57), {.spillBytes = 16}), ElementsAre(Spill));
}

TEST(Compare, AToleratedSpillMayTakeItsRoomOnTheStack) {
  EXPECT_THAT(regressionsOf(kernelUsing({}), kernelUsing({.stackBytes = 16, .spillStoreBytes = 12}),
                            {.spillBytes = 12}),
              IsEmpty());
  EXPECT_THAT(regressionsOf(kernelUsing({}), kernelUsing({.stackBytes = 16}), {.spillBytes = 12}),
              ElementsAre(Stack));
}

TEST(Compare, AStackThatGrowsIsWorseAndOneThatShrinksIsBetter) {
  const Kernel small = kernelUsing({.stackBytes = 64});
  const Kernel large = kernelUsing({.stackBytes = 72});
  EXPECT_THAT(regressionsOf(small, large), ElementsAre(Stack));
  EXPECT_THAT(changesIn(diffOf(large, small)), ElementsAre("improved: k in k.cu on sm_90"));
}

TEST(Compare, AStackMayGrowByItsToleranceAndNoMore) {
  const Kernel before = kernelUsing({.stackBytes = 64});
  EXPECT_THAT(regressionsOf(before, kernelUsing({.stackBytes = 96}), {.stackBytes = 32}),
              IsEmpty());
  EXPECT_THAT(regressionsOf(before, kernelUsing({.stackBytes = 97}), {.stackBytes = 32}),
              ElementsAre(Stack));
}

TEST(Compare, AStackThatGrowsOnlyForPrintfIsARuntimeFrame) {
  EXPECT_THAT(regressionsOf(kernelUsing({}),
                            kernelWith({withFrameSlot(
                                measuredAs({.stackBytes = 16}),
                                {.kind = FrameSlot::Kind::PrintfArguments, .bytes = 16})})),
              ElementsAre(RuntimeFrame));
}

TEST(Compare, MoreRegistersAreWorseOnlyIfOccupancyFalls) {
  const Comparison fell = onlyComparison(
      diffOf(launchedWith(256, {.registers = 32}), launchedWith(256, {.registers = 33})));
  EXPECT_THAT(fell.regressions, ElementsAre(RegressionKind::Occupancy));
  EXPECT_EQ(fell.occupancyBefore.value().percent, 100U);
  EXPECT_EQ(fell.occupancyAfter.value().percent, 75U);
  EXPECT_THAT(
      changesIn(diffOf(launchedWith(256, {.registers = 33}), launchedWith(256, {.registers = 40}))),
      ElementsAre("changed: k in k.cu on sm_90"));
}

TEST(Compare, HigherOccupancyIsAnImprovement) {
  EXPECT_THAT(
      changesIn(diffOf(launchedWith(256, {.registers = 33}), launchedWith(256, {.registers = 32}))),
      ElementsAre("improved: k in k.cu on sm_90"));
}

TEST(Compare, OccupancyMayFallByItsToleranceAndNoMore) {
  const Kernel full = launchedWith(256, {.registers = 32});
  const Kernel half = launchedWith(256, {.registers = 64});
  EXPECT_THAT(regressionsOf(full, half, {.occupancy = 50}), IsEmpty());
  EXPECT_THAT(regressionsOf(full, half, {.occupancy = 49}), ElementsAre(RegressionKind::Occupancy));
}

TEST(Compare, NoToleranceExcusesALaunchThatNoLongerStarts) {
  EXPECT_THAT(regressionsOf(launchedWith(1024, {.registers = 64}),
                            launchedWith(1024, {.registers = 65}), {.occupancy = 100}),
              ElementsAre(RegressionKind::Occupancy));
}

TEST(Compare, BothSidesAreJudgedAtTheNewBlockSize) {
  const Comparison comparison = onlyComparison(
      diffOf(launchedWith(256, {.registers = 32}), launchedWith(32, {.registers = 32})));
  EXPECT_THAT(comparison.regressions, IsEmpty());
  EXPECT_TRUE(comparison.launchesChanged);
}

TEST(Compare, DynamicSharedMemoryOfUnknownSizeMakesALossUncertain) {
  Kernel after = launchedWith(256, {.registers = 64});
  after.launches.front().sharedUnknown = true;
  after.targets.front().measured->dynamicShared = true;
  EXPECT_THAT(regressionsOf(launchedWith(256, {.registers = 32}), after),
              ElementsAre(PossibleOccupancy));
}

TEST(Compare, WithoutABlockSizeTheLargestBlockDecides) {
  EXPECT_THAT(regressionsOf(kernelUsing({.registers = 32}), kernelUsing({.registers = 64})),
              IsEmpty());
  EXPECT_THAT(regressionsOf(kernelUsing({.registers = 64}), kernelUsing({.registers = 65})),
              ElementsAre(LargestBlock));
}

TEST(Compare, ANewKernelIsARegressionOnlyIfItSpillsBeyondTheTolerance) {
  const auto added = [](const Kernel &kernel) {
    return compare(referenceOf({}), resultsOf({kernel}),
                   configsOf({.tolerances = {.spillBytes = 8}}));
  };
  EXPECT_THAT(changesIn(added(spilling(8))), ElementsAre("new: k in k.cu on sm_90"));
  EXPECT_THAT(onlyComparison(added(spilling(8))).regressions, IsEmpty());
  EXPECT_THAT(onlyComparison(added(spilling(9))).regressions, ElementsAre(Spill));
}

TEST(Compare, AKernelIsRemovedOnlyIfItsSourceWasAnalysed) {
  const Kernel kept = spilling(0);
  const Reference reference =
      referenceOf({kept, called("gone", kept), inSource("other.cu", called("unseen", kept))});
  EXPECT_THAT(changesIn(compare(reference, resultsOf({kept}), {})),
              ElementsAre("removed: gone in k.cu on sm_90"));
}

TEST(Compare, TheKernelsOfADeletedSourceAreRemovedIfItWasSelected) {
  Reference reference = referenceOf(spilling(0));
  reference.deletedSources = {"k.cu"};
  EXPECT_THAT(changesIn(compare(reference, {}, {})), IsEmpty());
  reference.selectedDeletedSources = {"k.cu"};
  EXPECT_THAT(changesIn(compare(reference, {}, {})), ElementsAre("removed: k in k.cu on sm_90"));
}

TEST(Compare, AKernelThatMovedKeepsItsRecord) {
  Reference reference = referenceOf(inSource("old.cu", spilling(40)));
  reference.deletedSources = reference.selectedDeletedSources = {"old.cu"};
  const Diff diff = compare(reference, resultsOf({spilling(40)}), {});
  EXPECT_THAT(changesIn(diff), IsEmpty());
  EXPECT_THAT(diff.moved, ElementsAre(testing::Field(&KernelId::source, "old.cu")));
  EXPECT_THAT(changesIn(compare(reference, resultsOf({spilling(44)}), {})),
              ElementsAre("worse: k in k.cu on sm_90"));
}

TEST(Compare, ANamesakeOfAKernelThatStayedIsNew) {
  const Diff diff = diffOf(inSource("other.cu", spilling(40)), spilling(40));
  EXPECT_THAT(changesIn(diff), ElementsAre("new: k in k.cu on sm_90"));
  EXPECT_THAT(diff.moved, IsEmpty());
}

TEST(Compare, AnotherToolkitIsNamedBesideTheRegression) {
  const Diff diff = diffOf(spilling(0, sm(90, "12.8.93")), spilling(8, sm(90, "13.0.88")));
  EXPECT_THAT(onlyComparison(diff).regressions, ElementsAre(Spill));
  EXPECT_EQ(onlyComparison(diff).mismatch,
            "the baseline is from another toolkit (CUDA 12.8.93, now 13.0.88)");
  EXPECT_THAT(diff.remarks.notices, ElementsAre(HasSubstr("are not errors; write it again")));
}

TEST(Compare, TheRecordOfTheSameToolkitIsPreferred) {
  const Kernel before = kernelWith({measuredAs({.spillStoreBytes = 0}, sm(90, "12.8.93")),
                                    measuredAs({.spillStoreBytes = 8}, sm(90, "13.0.88"))});
  const Comparison comparison =
      onlyComparison(diffOf(before, kernelUsing({.spillStoreBytes = 8}, sm(90, "13.0.88"))));
  EXPECT_EQ(comparison.mismatch, "");
  EXPECT_THAT(comparison.regressions, IsEmpty());
}

TEST(Compare, ATargetThatTheBaselineLacksIsNotCompared) {
  const Diff diff = diffOf(spilling(0, sm(80)), spilling(8, sm(90)));
  EXPECT_THAT(diff.comparisons, IsEmpty());
  EXPECT_THAT(diff.remarks.notices, ElementsAre(HasSubstr("no figures for sm_90")));
}

TEST(Compare, AnEstimateIsNotCompared) {
  const Diff diff = diffOf(spilling(0), kernelWith({estimatedAs({.demand = 300, .spill = true})}));
  EXPECT_THAT(diff.comparisons, IsEmpty());
  EXPECT_THAT(changesIn(diff), IsEmpty());
}

TEST(Compare, ASourceThatDidNotCompileBeforeIsNotCompared) {
  Reference reference = referenceOf({}, BaselineKind::Revision);
  reference.incomparable = {"k.cu"};
  EXPECT_THAT(changesIn(compare(reference, resultsOf({spilling(8)}), {})), IsEmpty());
}

TEST(Compare, ARegressionHasTheEditedLinesThatLieInTheKernel) {
  Reference reference = referenceOf(spilling(0), BaselineKind::Revision);
  reference.changedLines = {{"k.cu", {kernelLine - 1, 5, 10}}};
  Kernel after = spilling(8);
  after.targets.front().measured->sourceLines = {{"k.cu", {3, 9}}};
  EXPECT_THAT(onlyComparison(compare(reference, resultsOf({after}), {})).changedLines,
              ElementsAre(atLine(5)));
}

TEST(Compare, TheWorstChangesComeFirst) {
  const Diff diff = compare(
      referenceOf({called("a", spilling(8)), called("c", spilling(8))}),
      resultsOf({called("a", spilling(0)), called("b", spilling(0)), called("c", spilling(16))}),
      {});
  EXPECT_THAT(changesIn(diff), ElementsAre("worse: c in k.cu on sm_90", "new: b in k.cu on sm_90",
                                           "improved: a in k.cu on sm_90"));
}

} // namespace
} // namespace cuspill::test
