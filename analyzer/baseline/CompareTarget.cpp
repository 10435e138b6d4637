#include "baseline/CompareTarget.h"

#include "baseline/Records.h"
#include "gpu/Occupancy.h"
#include "model/KernelLabels.h"

namespace cuspill {

namespace {

int spillOf(const TargetRecord &r) { return static_cast<int>(r.spillBytes()); }
/// Each register that is saved around a call is also loaded again.
int spillLoadsOf(const TargetRecord &r) {
  return spillOf(r) == 0 ? 0
                         : std::max(r.figures.spillLoadBytes - static_cast<int>(r.abiSaveBytes), 0);
}
int wholeStack(const TargetRecord &r) {
  return static_cast<int>(r.figures.stackBytes + r.calleeStackBytes);
}
int ownStack(const TargetRecord &r) {
  return wholeStack(r) - static_cast<int>(std::max(r.runtimeFrameBytes, r.abiSaveBytes));
}

void compareMemory(const TargetPair &pair, const Tolerances &tolerances, Comparison &comparison) {
  const int stores = spillOf(pair.now) - spillOf(pair.before);
  const int loads = spillLoadsOf(pair.now) - spillLoadsOf(pair.before);
  int spill = stores == 0 || loads == 0 ? stores + loads : std::max(stores, loads);
  if (pair.now.figures.spillsUnknown || pair.before.figures.spillsUnknown)
    spill = 0;
  // A binary does not tell the frames that ptxas leaves out of a kernel's stack.
  const int stack =
      pair.now.fromBinary || pair.before.fromBinary
          ? static_cast<int>(pair.now.figures.stackBytes - pair.before.figures.stackBytes)
          : wholeStack(pair.now) - wholeStack(pair.before);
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

/// A spill that had no access in a loop may get none. Otherwise a few accesses come and go with any
/// edit, so only a clear growth counts, and a tolerated byte may be both stored and loaded.
void compareLoops(const TargetPair &pair, const Tolerances &tolerances, Comparison &comparison) {
  constexpr unsigned accessBytes = 4;
  if (!pair.before.spillsInLoops || !pair.now.spillsInLoops)
    return;
  const unsigned before = *pair.before.spillsInLoops;
  const unsigned now = *pair.now.spillsInLoops;
  comparison.improved |= now < before;
  if (now <= before)
    return;
  const unsigned growth = now - before;
  if (before == 0 || (4 * growth >= before &&
                      uint64_t{accessBytes} * growth > 2 * uint64_t{tolerances.spillBytes} &&
                      !llvm::is_contained(comparison.regressions, RegressionKind::Spill)))
    comparison.regressions.push_back(RegressionKind::SpillInLoop);
}

/// It must run last, since figures that have shrunk because code was dropped are no improvement.
void compareWarnings(const TargetPair &pair, Comparison &comparison) {
  comparison.newlyUnbounded = pair.now.unboundedStack && !pair.before.unboundedStack &&
                              (!pair.before.frameUnknown || pair.now.frameUnknown);
  if (pair.before.fromBinary || pair.now.fromBinary)
    return;
  const bool recorded = !pair.before.fingerprint.empty();
  const bool edited = pair.before.fingerprint != pair.now.fingerprint;
  for (const CompilerWarning &warning : pair.measured.warnings)
    if (pair.measured.stage != Stage::Debug && (warning.attributed || edited) &&
        !llvm::is_contained(pair.before.warnings, warningKey(warning)))
      comparison.newWarnings.push_back(warning);
  if (recorded && !comparison.newWarnings.empty())
    comparison.regressions.push_back(RegressionKind::NewWarning);
  comparison.improved |= pair.now.warnings.size() < pair.before.warnings.size() && edited;
  comparison.improved &= comparison.newWarnings.empty() &&
                         std::ranges::count(pair.measured.warnings, CompilerWarning::Kind::HostCall,
                                            &CompilerWarning::kind) == 0;
}

/// Without Clang the launches are not seen, and the recorded ones stand in.
std::vector<KernelLaunch> launchesNow(const TargetPair &pair) {
  if (!hasKnownLimits(pair.facts.target.arch))
    return {};
  const auto &recorded = pair.former.kernel->launches;
  if (pair.now.attributed || !pair.kernel.launches.empty() || recorded.empty())
    return knownLaunches(pair.kernel, pair.facts);
  std::vector<KernelLaunch> launches;
  for (const auto &[threads, shared, refused] : recorded)
    if (threads != 0)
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
    uncertain =
        (after.upperBound && after.blocks > 0) || launch.varies.block || launch.varies.sharedBytes;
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

/// The sizes of the recorded variables that may be in memory still, under another name or none. A
/// size that the record lacks is unlimited.
std::multiset<unsigned> sizesOfUnaccounted(const TargetPair &pair, bool bothNamed) {
  std::multiset<unsigned> sizes;
  for (const auto [at, name] : llvm::enumerate(pair.before.inMemory))
    if (!bothNamed ||
        (!llvm::is_contained(pair.now.inMemory, name) &&
         !llvm::binary_search(pair.kernel.identifiers, name)) ||
        name == memoryKey({}) || llvm::is_contained(pair.now.inMemory, memoryKey({})))
      sizes.insert(at < pair.before.inMemoryBytes.size() ? pair.before.inMemoryBytes[at]
                                                         : UINT_MAX);
  return sizes;
}

void compareVariables(const TargetPair &pair, const Tolerances &tolerances,
                      Comparison &comparison) {
  if (pair.before.frameUnknown ||
      (!pair.now.fingerprint.empty() && pair.now.fingerprint == pair.before.fingerprint &&
       pair.now.figures == pair.before.figures))
    return;
  const bool bothNamed = pair.before.attributed && pair.now.attributed;
  std::multiset<unsigned> unaccounted = sizesOfUnaccounted(pair, bothNamed);
  unsigned certainBytes = 0;
  for (const LocalVariable &variable : pair.facts.inMemory) {
    if (bothNamed && !variable.name.empty() &&
        llvm::is_contained(pair.before.inMemory, variable.name))
      continue;
    if (const auto renamed = unaccounted.lower_bound(variable.bytes);
        renamed != unaccounted.end()) {
      unaccounted.erase(renamed);
      continue;
    }
    if (bothNamed || pair.before.inMemory.empty())
      comparison.newInMemory.push_back(variable);
    // A spill hides a variable that is in memory for no evident reason, so it may have been there.
    if (variable.reason != MemoryReason::Other || spillOf(pair.before) == 0)
      certainBytes += bothNamed || pair.before.inMemory.empty() ? variable.bytes : 0;
  }
  if (certainBytes > tolerances.stackBytes && pair.measured.stage != Stage::Debug &&
      !llvm::is_contained(comparison.regressions, RegressionKind::Stack))
    comparison.regressions.push_back(RegressionKind::NewInMemory);
}

void compareCauses(const TargetPair &pair, Comparison &comparison) {
  constexpr unsigned leastGrowth = 2;
  const bool bothNamed = pair.before.attributed && pair.now.attributed;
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

std::string formerLabelOf(const TargetPair &pair) {
  const KernelRecord &former = *pair.former.kernel;
  const Kernel &kernel = pair.kernel;
  // Without Clang a label lacks its loop's name.
  if (!former.label.empty())
    return former.label != kernel.familyName() && pair.before.attributed && pair.now.attributed
               ? former.label
               : "";
  if (withoutLambdaDetails(former.id.name) == withoutLambdaDetails(kernel.id.name))
    return "";
  const KernelOrigin names{.names = kernel.origin.names};
  return labelsOf({{former.id.name}, {kernel.id.name, &names}}).front();
}

} // namespace

Comparison comparisonOf(const TargetPair &pair, const Tolerances &tolerances) {
  Comparison comparison{.before = pair.before};
  if (pair.former.kernel->id.name != pair.kernel.id.name)
    comparison.formerName = pair.former.kernel->id.name;
  comparison.formerLabel = formerLabelOf(pair);
  compareMemory(pair, tolerances, comparison);
  compareLoops(pair, tolerances, comparison);
  compareOccupancy(pair, tolerances, comparison);
  compareVariables(pair, tolerances, comparison);
  compareCauses(pair, comparison);
  compareWarnings(pair, comparison);
  llvm::sort(comparison.regressions);
  comparison.launchesChanged =
      pair.before.maxThreads != pair.now.maxThreads ||
      (!pair.before.frameUnknown && !pair.now.frameUnknown &&
       (pair.before.minBlocks != pair.now.minBlocks || pair.before.budgets != pair.now.budgets)) ||
      llvm::any_of(pair.kernelNow.launches, [&](const auto &launch) {
        return !llvm::is_contained(pair.former.kernel->launches, launch);
      });
  return comparison;
}

} // namespace cuspill
