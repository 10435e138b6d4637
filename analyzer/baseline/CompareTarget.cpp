#include "baseline/CompareTarget.h"

#include "baseline/Records.h"
#include "gpu/Occupancy.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

namespace {

int spillOf(const TargetRecord &r) { return static_cast<int>(r.spillBytes()); }
int wholeStack(const TargetRecord &r) {
  return static_cast<int>(r.figures.stackBytes + r.calleeStackBytes);
}
int ownStack(const TargetRecord &r) {
  return wholeStack(r) - static_cast<int>(std::max(r.runtimeFrameBytes, r.abiSaveBytes));
}

Strings missingFrom(const Strings &flags, const Strings &other) {
  Strings missing;
  llvm::copy_if(flags, std::back_inserter(missing),
                [&](auto &f) { return !llvm::is_contained(other, f); });
  return missing;
}

std::string mismatchOf(const TargetPair &pair) {
  Strings reasons;
  const Target &was = pair.before.target;
  if (was.toolkit != pair.now.target.toolkit)
    reasons.push_back(formatted("is from another toolkit (CUDA {0}, now {1})", was.toolkit,
                                pair.now.target.toolkit));
  Strings flags;
  if (const Strings gone = missingFrom(pair.former.unit->flags, pair.kernel.flags); !gone.empty())
    flags.push_back("with " + llvm::join(gone, " "));
  if (const Strings added = missingFrom(pair.kernel.flags, pair.former.unit->flags); !added.empty())
    flags.push_back("without " + llvm::join(added, " "));
  if (was.ptx != pair.now.target.ptx)
    flags.push_back("from " + was.ptx.virtualName());
  if (!flags.empty())
    reasons.push_back(formatted("was built with other flags ({0})", llvm::join(flags, ", ")));
  else if (pair.before.stage != pair.now.stage)
    reasons.push_back(formatted("has {0} figures where these are {1}", nameOf(pair.before.stage),
                                nameOf(pair.now.stage)));
  return reasons.empty() ? "" : "the baseline " + listed(reasons);
}

void compareMemory(const TargetPair &pair, const Tolerances &tolerances, Comparison &comparison) {
  const int stores = spillOf(pair.now) - spillOf(pair.before);
  const int loads = pair.now.figures.spillLoadBytes - pair.before.figures.spillLoadBytes;
  const int spill = stores != 0 || spillOf(pair.now) == 0 ? stores : loads;
  const int stack = wholeStack(pair.now) - wholeStack(pair.before);
  const int own = std::min(stack, ownStack(pair.now) - ownStack(pair.before));
  // A spill that is tolerated needs room on the stack.
  const int64_t stackTolerance =
      tolerances.stackBytes + (spill > 0 ? llvm::alignTo(tolerances.spillBytes, 8) : 0);
  if (spill > int64_t{tolerances.spillBytes})
    comparison.regressions.push_back(RegressionKind::Spill);
  if (stack > stackTolerance)
    comparison.regressions.push_back(own > stackTolerance ? RegressionKind::Stack
                                                          : RegressionKind::RuntimeFrame);
  comparison.improved |= spill < 0 || stack < 0;
}

/// Without Clang the launches are not seen, and the recorded ones stand in.
std::vector<KernelLaunch> launchesNow(const TargetPair &pair) {
  const auto &recorded = pair.former.kernel->launches;
  if (pair.now.attributed || !pair.kernel.launches.empty() || recorded.empty())
    return knownLaunches(pair.kernel, pair.facts);
  std::vector<KernelLaunch> launches;
  for (const auto &[threads, shared] : recorded)
    launches.push_back(
        {.threads = threads, .dynamicSharedBytes = shared.value_or(0), .sharedUnknown = !shared});
  return launches;
}

/// The launch with the dynamic shared memory that it had: the most of those recorded launches of
/// its block size that are gone.
KernelLaunch formerSelf(KernelLaunch launch, const TargetPair &pair) {
  const auto &recorded = pair.former.kernel->launches;
  if (launch.sharedUnknown || llvm::is_contained(recorded, recordOf(launch)))
    return launch;
  std::optional<unsigned> most;
  for (const LaunchRecord &gone : recorded) {
    if (gone.threads != launch.threads || llvm::is_contained(pair.kernelNow.launches, gone))
      continue;
    if (!gone.sharedBytes)
      return launch;
    most = std::max(most, gone.sharedBytes);
  }
  launch.dynamicSharedBytes = most.value_or(launch.dynamicSharedBytes);
  return launch;
}

/// Both sides are judged at today's block sizes and launch bounds, so that only the kernel's own
/// needs differ.
void compareOccupancy(const TargetPair &pair, const Tolerances &tolerances,
                      Comparison &comparison) {
  constexpr int beyondAnyTolerance = std::numeric_limits<int>::max();

  std::optional<int> worstLoss;
  bool uncertain = false;
  for (const KernelLaunch &launch : launchesNow(pair)) {
    const Occupancy before = occupancyOf(pair.facts, pair.before.figures, formerSelf(launch, pair));
    const Occupancy after = occupancyOf(pair.facts, pair.now.figures, launch);
    const int loss = before.blocks > 0 && after.blocks == 0
                         ? beyondAnyTolerance
                         : static_cast<int>(before.percent - after.percent);
    if (worstLoss && loss <= *worstLoss)
      continue;
    worstLoss = loss;
    comparison.occupancyBefore = before;
    comparison.occupancyAfter = after;
    uncertain = sharedMemoryUnknown(launch, pair.measured) && after.blocks > 0;
  }
  if (!worstLoss) {
    if (largestBlock(pair.facts, pair.now.figures) < largestBlock(pair.facts, pair.before.figures))
      comparison.regressions.push_back(RegressionKind::LargestBlock);
    return;
  }
  if (*worstLoss > int64_t{tolerances.occupancy})
    comparison.regressions.push_back(uncertain ? RegressionKind::PossibleOccupancy
                                               : RegressionKind::Occupancy);
  comparison.improved |= *worstLoss < 0;
}

void compareAttribution(const TargetPair &pair, Comparison &comparison) {
  constexpr unsigned leastGrowth = 2;
  const bool bothNamed = pair.before.attributed && pair.now.attributed;
  for (const LocalVariable &variable : pair.facts.inMemory)
    if (pair.before.inMemory.empty() ||
        (bothNamed && !llvm::is_contained(pair.before.inMemory, memoryKey(variable))))
      comparison.newInMemory.push_back(variable);
  if (!bothNamed || !pair.facts.estimate)
    return;
  std::set<std::string> seen;
  for (const Cause &cause : pair.facts.estimate->causes) {
    const std::string key = causeKey(cause);
    const auto former = pair.before.causes.find(key);
    if (seen.insert(key).second && pair.now.causes.contains(key) &&
        (former == pair.before.causes.end() || cause.registers >= former->second + leastGrowth))
      comparison.grownCauses.push_back(cause);
  }
}

} // namespace

Comparison comparisonOf(const TargetPair &pair, const Tolerances &tolerances) {
  Comparison comparison{.before = pair.before, .mismatch = mismatchOf(pair)};
  if (pair.former.kernel->id.name != pair.kernel.id.name)
    comparison.formerName = pair.former.kernel->id.name;
  compareMemory(pair, tolerances, comparison);
  compareOccupancy(pair, tolerances, comparison);
  compareAttribution(pair, comparison);
  llvm::sort(comparison.regressions);
  comparison.launchesChanged = pair.before.maxThreads != pair.now.maxThreads ||
                               pair.before.minBlocks != pair.now.minBlocks ||
                               llvm::any_of(pair.kernelNow.launches, [&](const auto &launch) {
                                 return !llvm::is_contained(pair.former.kernel->launches, launch);
                               });
  return comparison;
}

} // namespace cuspill
