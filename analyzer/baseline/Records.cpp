#include "baseline/Records.h"

#include <algorithm>
#include <array>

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
  for (const LocalVariable &variable : facts.inMemory)
    record.inMemory.push_back(memoryKey(variable));
  llvm::sort(record.inMemory);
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

void keepOtherTargets(const UnitRecord &old, UnitRecord &fresh) {
  for (KernelRecord &kernel : fresh.kernels) {
    const auto former = std::ranges::find(old.kernels, kernel.id, &KernelRecord::id);
    if (former == old.kernels.end())
      continue;
    const std::vector<TargetRecord> measured = kernel.targets;
    for (const TargetRecord &record : former->targets)
      if (llvm::none_of(measured, [&](auto &now) { return now.target.sameCode(record.target); }))
        kernel.targets.push_back(record);
  }
}

} // namespace

std::string causeKey(const Cause &cause) {
  constexpr std::array kinds{"array", "loop", "call", "math", "wide"};
  const std::string kind = kinds.at(static_cast<size_t>(cause.kind));
  return cause.subject.empty() ? kind : kind + " " + cause.subject;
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
  if (kernel.location.library) // its path names the machine's toolkit
    record.file.clear();
  for (const KernelLaunch &launch : kernel.launches)
    record.launches.push_back(recordOf(launch));
  llvm::sort(record.launches);
  record.launches.erase(llvm::unique(record.launches), record.launches.end());
  for (const TargetFacts &facts : kernel.targets)
    if (facts.measured)
      record.targets.push_back(recordOf(facts, *facts.measured));
  return record;
}

Baseline baselineOf(llvm::ArrayRef<Kernel> kernels) {
  std::map<std::pair<std::string, Strings>, std::vector<KernelRecord>> units;
  for (const Kernel &kernel : kernels)
    if (KernelRecord record = recordOf(kernel); !record.targets.empty())
      units[{kernel.id.source, kernel.flags}].push_back(std::move(record));
  Baseline baseline;
  for (auto &[key, records] : units)
    baseline.push_back({key.first, key.second, std::move(records)});
  sortBaseline(baseline);
  return baseline;
}

Baseline updated(Baseline old, Baseline fresh, const std::set<std::string> &measuredSources) {
  llvm::erase_if(fresh,
                 [&](const UnitRecord &unit) { return !measuredSources.contains(unit.source); });
  for (UnitRecord &unit : fresh)
    for (const UnitRecord &former : old)
      if (former.source == unit.source && former.flags == unit.flags)
        keepOtherTargets(former, unit);
  for (UnitRecord &unit : old)
    if (!measuredSources.contains(unit.source))
      fresh.push_back(std::move(unit));
  sortBaseline(fresh);
  return fresh;
}

} // namespace cuspill
