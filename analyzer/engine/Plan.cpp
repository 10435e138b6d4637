#include "engine/Plan.h"

#include "compile/Compile.h"
#include "engine/RebaseToSnapshot.h"
#include "project/SelectUnits.h"
#include "support/Log.h"

namespace cuspill {

namespace {

Expected<std::set<std::string>> scanIncludes(const Unit &unit, const Cache &cache) {
  std::set<std::string> files;
  for (const Job &job : unit.jobs) {
    auto included = includedFiles(job, cache);
    if (!included)
      return included.takeError();
    files.insert(included->begin(), included->end());
  }
  return files;
}

std::pair<BaselineKind, std::string> resolve(const BaselineChoice &choice, const Inputs &inputs) {
  using Kind = BaselineChoice::Kind;
  if (choice.mayBeConfigured() && !inputs.configuredBaseline.empty())
    return {BaselineKind::File, inputs.configuredBaseline};
  if (choice.kind == Kind::None || choice.kind == Kind::Configured)
    return {BaselineKind::None, ""};
  return {choice.kind == Kind::File ? BaselineKind::File : BaselineKind::Revision, choice.name};
}

/// Shard files store this hash, and those of different releases must still agree on it.
std::string hashOfRun(const Plan &whole) {
  const std::string baseline = whole.baselineKind == BaselineKind::File
                                   ? fileNameOf(whole.baselineName)
                                   : whole.baselineName;
  Strings parts{whole.shard->options + " " + baseline};
  for (const Unit &unit : whole.units) {
    parts.push_back(unit.source);
    parts.push_back(readIfPresent(unit.command().file).value_or(""));
    llvm::append_range(parts, unit.command().codeFlags);
    for (const Job &job : unit.jobs)
      parts.push_back(job.target.label() + job.target.toolkit);
  }
  return digest(parts);
}

/// Sources are dealt to the shards in turn, which spreads a family of large ones.
std::vector<Unit> unitsOfShard(std::vector<Unit> units, const ShardChoice &shard) {
  std::map<std::string, size_t> positions;
  for (const Unit &unit : units)
    positions.try_emplace(unit.source, positions.size());
  llvm::erase_if(units, [&](const Unit &unit) {
    return positions[unit.source] % shard.count != shard.index - 1;
  });
  return units;
}

} // namespace

const Unit &Plan::unitOf(const KernelId &kernel) const {
  const auto ofSource = std::ranges::equal_range(units, kernel.source, {}, &Unit::source);
  return *std::ranges::find(ofSource, kernel.unit, &Unit::ordinal);
}

Plan select(const Context &context, const Selection &selection, const Snapshot &snapshot) {
  const PhaseTimer timer("selection");
  Plan plan{.mode = selection.mode,
            .snapshot = snapshot,
            .inputs = readInputs(context, selection, snapshot),
            .shard = selection.shard};
  auto [units, remarks] =
      selectUnits(context, selection, snapshot, plan.inputs,
                  [&](const Unit &unit) { return scanIncludes(unit, context.cache); });
  plan.units = std::move(units);
  plan.remarks = std::move(remarks);
  std::tie(plan.baselineKind, plan.baselineName) = resolve(selection.baseline, plan.inputs);
  plan.scope =
      plan.baselineKind == BaselineKind::None ? selection.scope : KernelScope::WholeSources;
  if (plan.shard) {
    plan.run = hashOfRun(plan);
    plan.units = unitsOfShard(std::move(plan.units), *plan.shard);
  }
  for (Unit &unit : plan.units) {
    plan.configs.set(unit.source, unit.config);
    if (!snapshot.copy.empty())
      unit = withIncludesRedirected(std::move(unit), plan.inputs.workTree, snapshot);
  }
  plan.linkCandidates = [&context, selection](const Plan &self) {
    return otherRelocatableUnits(context, selection, self.inputs, self.units);
  };
  vlog("selected {0} under {1}", counted(plan.units.size(), "compile command"), plan.inputs.root);
  return plan;
}

} // namespace cuspill
