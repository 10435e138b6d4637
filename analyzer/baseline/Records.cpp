#include "baseline/Records.h"

#include "gpu/LaunchLimits.h"
#include <algorithm>
#include <array>
#include <set>

namespace cuspill {
namespace {

/// Smaller causes come and go with every edit, and would only make the file's diffs noisy.
constexpr unsigned leastRecordedRegisters = 8;

TargetRecord recordOf(const TargetFacts &facts, const Measurement &measured) {
  TargetRecord record{.target = facts.target,
                      .figures = static_cast<const ResourceUsage &>(measured),
                      .stage = measured.stage,
                      .calleeStackBytes = measured.calleeStackBytes,
                      .runtimeFrameBytes = facts.runtimeFrameBytes(),
                      .abiSaveBytes = facts.abiSaveBytes(),
                      .maxThreads = facts.bounds.maxThreads,
                      .minBlocks = facts.bounds.minBlocks,
                      .cap = facts.cap.registers,
                      .attributed = facts.estimate.has_value()};
  record.fingerprint = measured.code.fingerprint;
  if (const Spills *spills = facts.spills())
    record.spillsInLoops = spills->inLoops;
  std::set<std::string> warnings;
  for (const CompilerWarning &warning : measured.warnings)
    warnings.insert(warningKey(warning));
  record.warnings.assign(warnings.begin(), warnings.end());
  record.unboundedStack = !measured.unbounded.empty();
  record.budgets = measured.warpgroupBudgets;
  record.fromBinary = measured.fromBinary;
  record.frameUnknown = measured.frameUnknown;
  std::multimap<std::string, unsigned> variables;
  for (const LocalVariable &variable : facts.inMemory)
    variables.emplace(memoryKey(variable), variable.bytes);
  for (const auto &[name, bytes] : variables) {
    record.inMemory.push_back(name);
    record.inMemoryBytes.push_back(bytes);
  }
  if (facts.estimate)
    for (const Cause &cause : facts.estimate->causes)
      if (cause.registers >= leastRecordedRegisters)
        record.causes.try_emplace(causeKey(cause), cause.registers);
  return record;
}

void sortBaseline(Baseline &baseline) {
  std::ranges::stable_sort(baseline, {},
                           [](const UnitRecord &u) { return std::tie(u.source, u.flags); });
  for (UnitRecord &unit : baseline) {
    std::ranges::stable_sort(unit.kernels, {}, [](const KernelRecord &k) {
      return std::tie(k.id.name, k.id.signature);
    });
    for (KernelRecord &kernel : unit.kernels)
      std::ranges::stable_sort(kernel.targets, {}, &TargetRecord::target);
  }
}

/// Adds the old unit's kernels, each to the fresh kernel of its name if there is one.
void mergeInto(UnitRecord &fresh, UnitRecord old) {
  std::multimap<std::string, size_t> unmerged;
  for (const auto [at, kernel] : llvm::enumerate(fresh.kernels))
    unmerged.emplace(kernel.id.signature, at);
  for (KernelRecord &kernel : old.kernels) {
    const auto same = unmerged.lower_bound(kernel.id.signature);
    if (same == unmerged.end() || same->first != kernel.id.signature) {
      fresh.kernels.push_back(std::move(kernel));
      continue;
    }
    KernelRecord &merged = fresh.kernels[same->second];
    if (kernel.targets.front().target < merged.targets.front().target && !kernel.operations.empty())
      merged.operations = kernel.operations;
    llvm::append_range(merged.targets, kernel.targets);
    unmerged.erase(same);
  }
}

/// Whether a launch fails for a reason that its block size and shared memory do not show.
bool isRefused(const KernelLaunch &launch, const TargetFacts &facts, const ResourceUsage &figures) {
  const LaunchObstacle obstacle = obstacleTo(launch, facts, figures);
  return obstacle != LaunchObstacle::None && !isAvoided(obstacle, launch, facts.target) &&
         (launch.threads == 0 || blockFits(launch, facts, figures));
}

} // namespace

std::string causeKey(const Cause &cause) {
  constexpr std::array kinds{"array", "loop", "call", "math", "wide"};
  const std::string kind = kinds.at(static_cast<size_t>(cause.kind));
  return cause.subject.empty() ? kind : kind + " " + cause.subject;
}

std::string warningKey(const CompilerWarning &warning) {
  if (warning.kind == CompilerWarning::Kind::HostCall)
    return "host call " + warning.text;
  return warning.code.empty() ? warning.text : warning.code;
}

std::string memoryKey(const LocalVariable &variable) {
  return variable.name.empty() ? "(unnamed)" : variable.name;
}

LaunchRecord recordOf(const KernelLaunch &launch) {
  return {launch.threads,
          launch.sharedUnknown ? std::nullopt : std::optional(launch.dynamicSharedBytes)};
}

KernelRecord recordOf(const Kernel &kernel) {
  KernelRecord record{.id = {kernel.id.name, kernel.id.signature}, .file = kernel.location.file};

  if (kernel.launcher.known())
    record.label = kernel.familyName();
  if (kernel.location.library) // its path names the machine's toolkit
    record.file.clear();
  for (const KernelLaunch &launch : kernel.launches) {
    LaunchRecord entry = recordOf(launch);
    entry.refused = llvm::any_of(kernel.targets, [&](const TargetFacts &facts) {
      return facts.measured && isRefused(launch, facts, *facts.measured);
    });
    if (entry.threads != 0 || entry.refused)
      record.launches.push_back(entry);
  }
  llvm::sort(record.launches);
  record.launches.erase(llvm::unique(record.launches), record.launches.end());
  for (const TargetFacts &facts : kernel.targets)
    if (facts.measured) {
      record.targets.push_back(recordOf(facts, *facts.measured));
      if (record.operations.empty())
        record.operations = facts.measured->code.operations;
    }
  record.wording = kernel.wording;
  return record;
}

Baseline baselineOf(llvm::ArrayRef<Kernel> kernels) {
  std::map<std::pair<std::string, Strings>, UnitRecord> units;
  for (const Kernel &kernel : kernels)
    if (KernelRecord record = recordOf(kernel); !record.targets.empty())
      units
          .try_emplace({kernel.id.source, kernel.flags},
                       UnitRecord{kernel.id.source, kernel.flags, {}, kernel.buildFlags})
          .first->second.kernels.push_back(std::move(record));
  Baseline baseline;
  for (UnitRecord &unit : llvm::make_second_range(units))
    baseline.push_back(std::move(unit));
  sortBaseline(baseline);
  return baseline;
}

Baseline updated(Baseline old, Baseline fresh, const MeasuredTargets &measured) {
  llvm::erase_if(fresh, [&](const UnitRecord &unit) { return !measured.contains(unit.source); });
  std::map<std::pair<std::string, Strings>, size_t> positions;
  for (const auto [at, unit] : llvm::enumerate(fresh))
    positions[{unit.source, unit.flags}] = at;
  for (UnitRecord &unit : old) {
    if (const auto targets = measured.find(unit.source); targets != measured.end()) {
      for (KernelRecord &kernel : unit.kernels)
        llvm::erase_if(kernel.targets, [&](const TargetRecord &record) {
          return llvm::any_of(targets->second, [&](const Target &now) {
            return now.arch == record.target.arch && now.jit == record.target.jit;
          });
        });
      llvm::erase_if(unit.kernels, [](const KernelRecord &k) { return k.targets.empty(); });
    }
    if (const auto same = positions.find({unit.source, unit.flags}); same != positions.end())
      mergeInto(fresh[same->second], std::move(unit));
    else if (!unit.kernels.empty())
      fresh.push_back(std::move(unit));
  }
  sortBaseline(fresh);
  return fresh;
}

} // namespace cuspill
