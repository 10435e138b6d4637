#include "baseline/Compare.h"

#include "baseline/Identity.h"
#include "baseline/Records.h"
#include "gpu/Occupancy.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace cuspill {
namespace {

/// Each side of one kernel on one target.
struct Pair {
  const Kernel &kernel;
  const TargetFacts &facts;
  const Measurement &measured;
  const KernelRecord &kernelNow;
  const TargetRecord &now;
  const RecordRef &former;
  const TargetRecord &before;
};

int spillStores(const TargetRecord &r) {
  return std::max(r.figures.spillStoreBytes - static_cast<int>(r.abiSaveBytes), 0);
}
int wholeStack(const TargetRecord &r) {
  return static_cast<int>(r.figures.stackBytes + r.calleeStackBytes);
}
int ownStack(const TargetRecord &r) {
  return wholeStack(r) - static_cast<int>(std::max(r.runtimeFrameBytes, r.abiSaveBytes));
}

const TargetRecord *recordFor(const KernelRecord &kernel, const Target &target) {
  const auto likeness = [&](const TargetRecord &record) {
    return std::tuple(record.target.arch == target.arch && record.target.jit == target.jit,
                      record.target.ptx == target.ptx, record.target.toolkit == target.toolkit);
  };
  const auto best = std::ranges::max_element(kernel.targets, {}, likeness);
  return best != kernel.targets.end() && std::get<0>(likeness(*best)) ? &*best : nullptr;
}

Strings missingFrom(const Strings &flags, const Strings &other) {
  Strings missing;
  llvm::copy_if(flags, std::back_inserter(missing),
                [&](auto &f) { return !llvm::is_contained(other, f); });
  return missing;
}

std::string mismatchOf(const Pair &pair) {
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

void compareMemory(const Pair &pair, const Tolerances &tolerances, Comparison &comparison) {
  const int stores = spillStores(pair.now) - spillStores(pair.before);
  const int loads = pair.now.figures.spillLoadBytes - pair.before.figures.spillLoadBytes;
  const int spill = stores != 0 || spillStores(pair.now) == 0 ? stores : loads;
  const int stack = wholeStack(pair.now) - wholeStack(pair.before);
  const int own = std::min(stack, ownStack(pair.now) - ownStack(pair.before));
  // A spill that is tolerated needs room on the stack.
  const int64_t stackTolerance =
      tolerances.stackBytes + (spill > 0 ? llvm::alignTo(tolerances.spillBytes, 8) : 0);
  if (spill > int64_t{tolerances.spillBytes})
    comparison.setbacks.push_back(Setback::Spill);
  if (stack > stackTolerance)
    comparison.setbacks.push_back(own > stackTolerance ? Setback::Stack : Setback::RuntimeFrame);
  comparison.improved |= spill < 0 || stack < 0;
}

/// Without Clang the launches are not seen, and the recorded ones stand in.
std::vector<KernelLaunch> launchesNow(const Pair &pair) {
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
KernelLaunch formerSelf(KernelLaunch launch, const Pair &pair) {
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

/// Both sides are judged at today's block sizes, so that only the kernel's own needs differ.
void compareOccupancy(const Pair &pair, const Tolerances &tolerances, Comparison &comparison) {
  constexpr int beyondAnyTolerance = std::numeric_limits<int>::max();
  const Architecture &arch = architectureOf(pair.facts.target.arch);
  std::optional<int> worstLoss;
  bool uncertain = false;
  for (const KernelLaunch &launch : launchesNow(pair)) {
    const Occupancy before = occupancyOf(arch, pair.before.figures, formerSelf(launch, pair));
    const Occupancy after = occupancyOf(arch, pair.now.figures, launch);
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
      comparison.setbacks.push_back(Setback::LargestBlock);
    return;
  }
  if (*worstLoss > int64_t{tolerances.occupancy})
    comparison.setbacks.push_back(uncertain ? Setback::PossibleOccupancy : Setback::Occupancy);
  comparison.improved |= *worstLoss < 0;
}

void compareAttribution(const Pair &pair, Comparison &comparison) {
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

Comparison comparisonOf(const Pair &pair, const Tolerances &tolerances) {
  Comparison comparison{.before = pair.before, .mismatch = mismatchOf(pair)};
  if (pair.former.kernel->id.name != pair.kernel.id.name)
    comparison.formerName = pair.former.kernel->id.name;
  compareMemory(pair, tolerances, comparison);
  compareOccupancy(pair, tolerances, comparison);
  compareAttribution(pair, comparison);
  llvm::sort(comparison.setbacks);
  comparison.launchesChanged = pair.before.maxThreads != pair.now.maxThreads ||
                               pair.before.minBlocks != pair.now.minBlocks ||
                               llvm::any_of(pair.kernelNow.launches, [&](const auto &launch) {
                                 return !llvm::is_contained(pair.former.kernel->launches, launch);
                               });
  return comparison;
}

std::optional<Change> changeOf(const Kernel &kernel, const TargetFacts &facts,
                               const ResourceUsage &now, const Comparison &comparison) {
  Change change{.status = Change::Status::New,
                .kernel = kernel.id.name,
                .source = kernel.source,
                .target = facts.target,
                .after = {{now, lowestOccupancy(kernel, facts)}},
                .mismatch = comparison.mismatch};
  if (!comparison.before)
    return change;
  if (comparison.before->figures == now &&
      comparison.occupancyBefore == comparison.occupancyAfter && comparison.setbacks.empty())
    return std::nullopt;
  change.before = {comparison.before->figures, comparison.occupancyBefore};
  change.after = {now, comparison.occupancyAfter};
  change.status = comparison.improved ? Change::Status::Improved : Change::Status::Changed;
  if (!comparison.setbacks.empty())
    change.status = Change::Status::Worse;
  return change;
}

class Comparer {
public:
  Comparer(const Baseline &baseline, const CompareContext &context) : context(context) {
    for (const UnitRecord &unit : baseline)
      for (const KernelRecord &kernel : unit.kernels) {
        former.push_back({&unit, &kernel});
        recordedSources.insert(unit.source);
        for (const TargetRecord &record : kernel.targets)
          recordedArchs.insert(record.target.arch);
      }
  }

  CompareResult run(std::vector<Kernel> &kernels) {
    std::vector<UnitRecord> units;
    units.reserve(kernels.size());
    std::vector<RecordRef> current;
    for (const Kernel &kernel : kernels) {
      units.push_back({kernel.source, kernel.flags, {recordOf(kernel)}});
      current.push_back({&units.back(), &units.back().kernels.front()});
    }
    const auto matches = matchKernels(current, former, [&](auto &r) { return mayHaveMoved(r); });
    std::vector<bool> matched(former.size());
    for (auto [kernel, now, match] : llvm::zip(kernels, current, matches)) {
      compareKernel(kernel, *now.kernel, match ? &former[*match] : nullptr);
      if (match)
        matched[*match] = true;
      if (match && former[*match].unit->source != kernel.source)
        result.movedHere.push_back(former[*match].unit->source + " " +
                                   former[*match].kernel->id.name);
    }
    for (auto [record, isMatched] : llvm::zip(former, matched))
      if (!isMatched)
        noteRemoved(record);

    sortChanges(result.changes);
    result.notices.assign(notices.begin(), notices.end());
    return std::move(result);
  }

private:
  bool isGone(const std::string &source) const { return !exists(joinPath(context.root, source)); }

  /// A source that this run has not compiled has lost the kernel if it no longer spells its name.
  bool mayHaveMoved(const RecordRef &record) const {
    if (context.measuredSources.contains(record.unit->source) || isGone(record.unit->source))
      return true;
    if (record.kernel->file.empty())
      return false;
    const auto text =
        llvm::expectedToOptional(readBytes(joinPath(context.root, record.kernel->file)));
    return !text || !StringRef(*text).contains(unqualifiedName(record.kernel->id.name));
  }

  void compareKernel(Kernel &kernel, const KernelRecord &kernelNow, const RecordRef *record) {
    const Tolerances tolerances = context.policyFor(kernel).tolerances;
    for (TargetFacts &facts : kernel.targets) {
      const TargetRecord *now = recordFor(kernelNow, facts.target);
      if (!facts.measured || now == nullptr)
        continue;
      const Measurement &measured = *facts.measured;
      const TargetRecord *before = record ? recordFor(*record->kernel, facts.target) : nullptr;
      const bool covered = context.coversAllTargets || former.empty() ||
                           (record == nullptr && recordedArchs.contains(facts.target.arch));
      Comparison comparison;
      if (before != nullptr) {
        comparison =
            comparisonOf({kernel, facts, measured, kernelNow, *now, *record, *before}, tolerances);
      } else if (!covered) {
        notices.insert(
            formatted("the baseline has no figures for {0}, so that target is not compared",
                      facts.target.label()));
        continue;
      } else if (facts.spillBytes() > tolerances.spillBytes) {
        comparison.setbacks.push_back(Setback::Spill);
        if (!context.coversAllTargets && !recordedSources.contains(kernel.source))
          notices.insert(
              formatted("the baseline has nothing of {0}, so its kernels are new; if they are "
                        "not, add it with 'cuspill baseline'",
                        kernel.source));
      }
      if (!comparison.mismatch.empty())
        notices.insert(comparison.mismatch + ", so differences from it are not errors" +
                       (context.coversAllTargets ? "" : "; write it again"));
      if (const auto change = changeOf(kernel, facts, measured, comparison))
        result.changes.push_back(*change);
      facts.comparison = std::move(comparison);
    }
  }

  void noteRemoved(const RecordRef &record) {
    const std::string &source = record.unit->source;
    if (!context.measuredSources.contains(source) && !(isGone(source) && context.selects(source)))
      return;
    for (const TargetRecord &target : record.kernel->targets)
      result.changes.push_back({.status = Change::Status::Removed,
                                .kernel = record.kernel->id.name,
                                .source = source,
                                .target = target.target,
                                .before = {{target.figures, std::nullopt}}});
  }

  const CompareContext &context;
  std::vector<RecordRef> former;
  std::set<Arch> recordedArchs;
  std::set<std::string> recordedSources;
  std::set<std::string> notices;
  CompareResult result;
};

} // namespace

CompareResult compare(const Baseline &baseline, std::vector<Kernel> &kernels,
                      const CompareContext &context) {
  return Comparer(baseline, context).run(kernels);
}

void sortChanges(std::vector<Change> &changes) {
  std::ranges::stable_sort(changes, {}, [](const Change &c) {
    return std::tie(c.status, c.source, c.kernel, c.target);
  });
}

bool isKnown(const Finding &finding, const Kernel &kernel) {
  const bool aboutLaunches = StringRef(finding.check).starts_with("cuspill-launch-") ||
                             finding.check == "cuspill-occupancy-cliff";
  return llvm::all_of(kernel.targets, [&](const TargetFacts &facts) {
    if (!llvm::is_contained(finding.targets, facts.target))
      return true;
    if (!facts.comparison || !facts.comparison->before)
      return false;
    const Comparison &comparison = *facts.comparison;
    return llvm::none_of(comparison.setbacks, isCertain) &&
           !(aboutLaunches && comparison.launchesChanged);
  });
}

} // namespace cuspill
