#include "suggest/Affected.h"

#include "engine/Exposures.h"
#include "engine/LinkUsers.h"
#include "project/SelectUnits.h"

namespace cuspill {
namespace {

/// A commit of the files would select the same units.
SelectedUnits readersOf(const Context &context, const Plan &plan,
                        const std::set<std::string> &files) {
  Selection selection = plan.selection;
  selection.mode = SelectionMode::ChangedFiles;
  if (!plan.inputs.database().empty())
    selection.overrides.archs.clear();
  Inputs inputs = plan.inputs;
  inputs.paths.clear();
  for (const std::string &file : files)
    inputs.paths.push_back(inputs.absolute(file));
  selection.paths = inputs.paths;
  return selectUnits(context, selection, {}, inputs,
                     [&](llvm::ArrayRef<Unit> likely, const Strings &changed) {
                       return findExposures(context, likely, {}, changed);
                     });
}

/// The unit keeps the ordinal that the run has for it, or else gets one that the run does not use.
void add(Unit unit, const Plan &run, std::vector<Unit> &units) {
  const auto isSame = [&](const Unit &other) {
    return other.source == unit.source && sameCompile(other, unit);
  };
  if (llvm::any_of(units, isSame))
    return;
  const auto known = llvm::find_if(run.units, isSame);
  unit.ordinal = known != run.units.end() ? known->ordinal : run.units.size() + units.size();
  unit.headers.clear();
  units.push_back(std::move(unit));
}

} // namespace

AffectedCompiles affectedBy(const Context &context, const Plan &plan, const Unit &own,
                            const std::set<std::string> &files, size_t most) {
  AffectedCompiles affected{{.selection = plan.selection,
                             .inputs = plan.inputs,
                             .scope = KernelScope::WholeSources,
                             .linkCandidates = plan.linkCandidates,
                             .remarks = Remarks(plan.inputs.root)}};
  std::vector<Unit> &units = affected.plan.units;
  const auto sortUnits = [&] { std::ranges::stable_sort(units, {}, &Unit::source); };
  add(own, plan, units);
  if (!files.empty()) {
    SelectedUnits readers = readersOf(context, plan, files);
    for (const Omission &omission : readers.omissions)
      affected.unchecked.insert(omission.source);
    for (Unit &unit : readers.units)
      if (readers.units.size() > most + 1 && unit.source != own.source)
        affected.unchecked.insert(unit.source);
      else
        add(std::move(unit), plan, units);
  }
  sortUnits();
  if (own.jobs.front().stage() == Stage::BeforeLink)
    for (Unit &user : linkUsersOf(context, affected.plan))
      add(std::move(user), plan, units);
  sortUnits();
  for (const Unit &unit : units)
    affected.plan.configs.set(unit.source, unit.config);
  return affected;
}

} // namespace cuspill
