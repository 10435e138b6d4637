#include "commands/OpenBaseline.h"

#include "baseline/BaselineFile.h"
#include "commands/MeasureRevision.h"
#include "vcs/Snapshots.h"

namespace cuspill {

namespace {

Expected<BaselineSource::Contents> load(const Plan &plan) {
  // A commit that touches no CUDA needs no baseline.
  if (plan.baselineKind == BaselineKind::None ||
      (plan.units.empty() && plan.mode == SelectionMode::ChangedFiles))
    return std::monostate();
  if (plan.baselineKind == BaselineKind::File)
    return readBaseline(plan.baselineName);
  return snapshotOfRevision(plan.inputs.workTree, plan.baselineName);
}

/// Looks in today's tree for the recorded sources and kernels that this run has not compiled.
void noteWhatIsGone(Reference &reference, const Plan &plan, const Results &results) {
  const bool reportsRemovals = !plan.shard || plan.shard->index == 1;
  std::map<std::string, std::optional<std::string>> texts;
  for (const UnitRecord &unit : reference.records) {
    if (results.analysedSources.contains(unit.source))
      continue;
    if (const std::string path = plan.inputs.absolute(unit.source); !exists(path)) {
      reference.deletedSources.insert(unit.source);
      if (reportsRemovals && plan.inputs.covers(path))
        reference.selectedDeletedSources.insert(unit.source);
      continue;
    }
    for (const KernelRecord &kernel : unit.kernels) {
      if (kernel.file.empty())
        continue;
      const auto [text, added] = texts.try_emplace(kernel.file);
      if (added)
        text->second = readIfPresent(plan.inputs.absolute(kernel.file));
      if (!text->second || !StringRef(*text->second).contains(unqualifiedName(kernel.id.name)))
        reference.vacated.emplace(kernel.file, kernel.id.name);
    }
  }
}

} // namespace

Reference BaselineSource::referenceFor(const Context &context, const Plan &plan, const Depth &depth,
                                       const Results &results) const {
  Reference reference;
  if (std::holds_alternative<std::monostate>(contents))
    return reference;
  if (depth.measuring == Measuring::None) {
    reference.remarks.addNotice(
        "only measurements are compared with a baseline, and --estimate-only makes none");
    return reference;
  }
  if (const auto *revision = std::get_if<Snapshot>(&contents))
    reference = measureRevision(context, plan, depth, results, *revision);
  else
    reference = {BaselineKind::File, plan.inputs.relative(plan.baselineName),
                 std::get<Baseline>(contents)};
  noteWhatIsGone(reference, plan, results);
  return reference;
}

PlanWithBaseline openBaseline(Plan plan) {
  auto contents = load(plan);
  if (contents)
    return {std::move(plan), BaselineSource(std::move(*contents))};
  plan.remarks.addProblem(plan.baselineName, Problem::Step::Baseline,
                          llvm::toString(contents.takeError()));
  plan.units.clear();
  return {std::move(plan), BaselineSource()};
}

} // namespace cuspill
