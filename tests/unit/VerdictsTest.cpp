// The three verdicts that have one definition each: which is worst, whether a kernel spills, and
// whether a launch can start.

#include "gpu/LaunchLimits.h"
#include "model/Cost.h"
#include "tests/support/Sandbox.h"
#include "tests/unit/Facts.h"

namespace cuspill::test {
namespace {

TEST(Cost, ASpillOutweighsTheStackAndTheStackOutweighsRegisters) {
  EXPECT_GT(costOf(measuredAs({.spillStoreBytes = 4})),
            costOf(measuredAs({.registers = 255, .stackBytes = 4096})));
  EXPECT_GT(costOf(measuredAs({.stackBytes = 8})), costOf(measuredAs({.registers = 255})));
  EXPECT_GT(costOf(measuredAs({.registers = 33})), costOf(measuredAs({.registers = 32})));
}

TEST(Cost, LeavesOutRuntimeFrames) {
  const TargetFacts facts = withFrameSlot(measuredAs({.registers = 32, .stackBytes = 80}),
                                          {.kind = FrameSlot::Kind::Variable, .bytes = 64});
  EXPECT_EQ(costOf(withFrameSlot(facts, {.kind = FrameSlot::Kind::PrintfArguments, .bytes = 16})),
            (Cost{.stackBytes = 64, .registers = 32}));
}

TEST(Cost, ComesFromTheEstimateOnlyIfNothingWasMeasured) {
  TargetFacts facts =
      estimatedAs({.registers = 255, .spill = true, .spillBytes = 300, .locals = {{.bytes = 64}}});
  EXPECT_EQ(costOf(facts), (Cost{.spill = 300, .stackBytes = 64, .registers = 255}));
  facts.measured = measuredAs({.registers = 200}).measured;
  EXPECT_EQ(costOf(facts), Cost{.registers = 200});
}

TEST(Cost, AKernelCostsWhatTheFirstOfItsWorstTargetsDoes) {
  const Kernel kernel = kernelWith({measuredAs({.registers = 128}, sm(80)),
                                    measuredAs({.registers = 64, .spillStoreBytes = 8}, sm(86)),
                                    measuredAs({.registers = 64, .spillStoreBytes = 8}, sm(90))});
  EXPECT_EQ(worstTarget(kernel).target.label(), "sm_86");
  EXPECT_EQ(costOf(kernel), (Cost{.spill = 8, .registers = 64}));
}

TEST(SpillBytes, AreTheStoresLessTheRegistersSavedAroundCalls) {
  const ResourceUsage usage{.spillStoreBytes = 40, .spillLoadBytes = 100};
  EXPECT_EQ(usage.spillBytes(/*abiSaveBytes=*/0), 40U);
  EXPECT_EQ(usage.spillBytes(/*abiSaveBytes=*/16), 24U);
  EXPECT_EQ(usage.spillBytes(/*abiSaveBytes=*/40), 0U);
}

TEST(SpillBytes, AreNeverNegative) {
  EXPECT_EQ(ResourceUsage{.spillStoreBytes = 8}.spillBytes(/*abiSaveBytes=*/16), 0U);
  EXPECT_EQ(ResourceUsage{.spillStoreBytes = -8}.spillBytes(/*abiSaveBytes=*/0), 0U);
}

TEST(SpillBytes, IncludeTheCalleesStoresOnceTheKernelIsAtItsCap) {
  EXPECT_EQ(withAbiSaves(measuredAs({.registers = 254, .spillStoreBytes = 16}), 16).spillBytes(),
            0U);
  EXPECT_EQ(withAbiSaves(measuredAs({.registers = 255, .spillStoreBytes = 16}), 16).spillBytes(),
            16U);
}

TEST(ObstacleTo, NoBlockHasMoreThan1024Threads) {
  EXPECT_EQ(obstacleTo({.threads = 1024}, measuredAs({}), {}), LaunchObstacle::None);
  EXPECT_EQ(obstacleTo({.threads = 1025}, measuredAs({}), {}), LaunchObstacle::BlockSize);
}

TEST(ObstacleTo, LaunchBoundsLimitTheBlock) {
  const TargetFacts facts = withBounds(measuredAs({}), {.maxThreads = 256});
  EXPECT_EQ(obstacleTo({.threads = 256}, facts, {}), LaunchObstacle::None);
  EXPECT_EQ(obstacleTo({.threads = 257}, facts, {}), LaunchObstacle::LaunchBounds);
}

TEST(ObstacleTo, TheGivenRegistersCountAndNotTheMeasuredOnes) {
  const TargetFacts facts = measuredAs({.registers = 255});
  EXPECT_EQ(obstacleTo({.threads = 1024}, facts, {.registers = 64}), LaunchObstacle::None);
  EXPECT_EQ(obstacleTo({.threads = 1024}, facts, {.registers = 65}), LaunchObstacle::Registers);
}

TEST(ObstacleTo, StaticAndDynamicSharedMemoryAddUp) {
  const TargetFacts facts = measuredAs({}, sm(86));
  const KernelLaunch launch{.threads = 32, .dynamicSharedBytes = 98 * 1024};
  EXPECT_EQ(obstacleTo(launch, facts, {.sharedBytes = 1024}), LaunchObstacle::None);
  EXPECT_EQ(obstacleTo(launch, facts, {.sharedBytes = 1025}), LaunchObstacle::SharedMemory);
}

} // namespace
} // namespace cuspill::test
