#include "baseline/Compare.h"

#include "baseline/CompareTarget.h"
#include "baseline/Records.h"
#include "gpu/Occupancy.h"
#include "support/Log.h"

namespace cuspill {

namespace {

const TargetRecord *recordFor(const KernelRecord &kernel, const Target &target) {
  const auto likeness = [&](const TargetRecord &record) {
    return std::tuple(record.target.arch == target.arch && record.target.jit == target.jit,
                      record.target.ptx == target.ptx, record.target.toolkit == target.toolkit);
  };
  const auto best = std::ranges::max_element(kernel.targets, {}, likeness);
  return best != kernel.targets.end() && std::get<0>(likeness(*best)) ? &*best : nullptr;
}

/// The lines that the kernel has code from, and those between its declaration and its last line.
bool isPartOf(const Kernel &kernel, const TargetFacts &facts, const std::string &file,
              llvm::ArrayRef<unsigned> codeLines, unsigned line) {
  if (llvm::binary_search(codeLines, line))
    return true;
  if (file != kernel.location.file)
    return false;
  const Location &bounds = facts.bounds.location;
  const unsigned first = bounds.known() && bounds.file == file
                             ? std::min(bounds.line, kernel.location.line)
                             : kernel.location.line;
  return first <= line && line <= codeLines.back();
}

std::optional<Change> changeOf(const Kernel &kernel, const TargetFacts &facts,
                               const Comparison &comparison) {
  const ResourceUsage &now = *facts.measured;
  Change change{.status = Change::Status::New,
                .kernel = kernel.id,
                .target = facts.target,
                .after = {{now, lowestOccupancy(kernel, facts), facts.abiSaveBytes()}},
                .mismatch = comparison.mismatch};
  if (!comparison.before)
    return change;
  if (comparison.before->figures == now &&
      comparison.occupancyBefore == comparison.occupancyAfter && comparison.regressions.empty())
    return std::nullopt;
  change.before = {comparison.before->figures, comparison.occupancyBefore,
                   comparison.before->abiSaveBytes};
  change.after->occupancy = comparison.occupancyAfter;
  change.status = comparison.improved ? Change::Status::Improved : Change::Status::Changed;
  if (!comparison.regressions.empty())
    change.status = Change::Status::Worse;
  return change;
}

KernelId idOf(const RecordRef &record) {
  return {record.unit->source, record.kernel->id.name, record.kernel->id.signature};
}

class Comparer {
public:
  Comparer(const Reference &reference, const Results &results, const Configs &configs)
      : reference(reference), results(results), configs(configs),
        diff{.kind = reference.kind, .name = reference.name, .remarks = reference.remarks} {
    for (const UnitRecord &unit : reference.records)
      for (const KernelRecord &kernel : unit.kernels) {
        former.push_back({&unit, &kernel});
        recordedSources.insert(unit.source);
        for (const TargetRecord &record : kernel.targets)
          recordedArchs.insert(record.target.arch);
      }
  }

  Diff run() {
    std::vector<const Kernel *> kernels;
    std::vector<UnitRecord> units;
    units.reserve(results.kernels.size());
    std::vector<RecordRef> current;
    for (const Kernel &kernel : results.kernels) {
      if (reference.incomparable.contains(kernel.id.source))
        continue;
      kernels.push_back(&kernel);
      units.push_back({kernel.id.source, kernel.flags, {recordOf(kernel)}});
      current.push_back({&units.back(), &units.back().kernels.front()});
    }
    const auto matches = matchKernels(current, former, [&](auto &r) { return mayHaveMoved(r); });
    std::vector<bool> matched(former.size());
    for (auto [kernel, now, match] : llvm::zip(kernels, current, matches)) {
      compareKernel(*kernel, *now.kernel, match ? &former[*match] : nullptr);
      if (match)
        matched[*match] = true;
      if (match && former[*match].unit->source != kernel->id.source)
        diff.moved.push_back(idOf(former[*match]));
    }
    for (auto [record, isMatched] : llvm::zip(former, matched))
      if (!isMatched)
        noteRemoved(record);
    diff.changes = inReportOrder(std::move(diff.changes));
    return std::move(diff);
  }

private:
  /// A revision is measured for this very run, so it has every target that the run has.
  bool coversAllTargets() const { return reference.kind == BaselineKind::Revision; }

  bool mayHaveMoved(const RecordRef &record) const {
    return results.analysedSources.contains(record.unit->source) ||
           reference.deletedSources.contains(record.unit->source) ||
           reference.vacated.contains({record.kernel->file, record.kernel->id.name});
  }

  void compareKernel(const Kernel &kernel, const KernelRecord &kernelNow, const RecordRef *record) {
    const Tolerances tolerances = configs.policyFor(kernel.id).tolerances;
    for (const TargetFacts &facts : kernel.targets) {
      const TargetRecord *now = recordFor(kernelNow, facts.target);
      if (!facts.measured || now == nullptr)
        continue;
      const TargetRecord *before = record ? recordFor(*record->kernel, facts.target) : nullptr;
      const bool covered = coversAllTargets() || former.empty() ||
                           (record == nullptr && recordedArchs.contains(facts.target.arch));
      if (before == nullptr && !covered) {
        diff.remarks.addNotice(
            formatted("the baseline has no figures for {0}, so that target is not compared",
                      facts.target.label()));
        continue;
      }
      add(kernel, facts,
          before ? comparisonOf({kernel, facts, *facts.measured, kernelNow, *now, *record, *before},
                                tolerances)
                 : judgeNewKernel(kernel, facts, tolerances));
    }
  }

  Comparison judgeNewKernel(const Kernel &kernel, const TargetFacts &facts,
                            const Tolerances &tolerances) {
    if (facts.spillBytes() <= tolerances.spillBytes)
      return {};
    if (!coversAllTargets() && !recordedSources.contains(kernel.id.source))
      diff.remarks.addNotice(formatted("the baseline has nothing of {0}, so its kernels are new; "
                                       "if they are not, add it with 'cuspill baseline'",
                                       kernel.id.source));
    return {.regressions = {RegressionKind::Spill}};
  }

  void add(const Kernel &kernel, const TargetFacts &facts, Comparison comparison) {
    if (!comparison.mismatch.empty())
      diff.remarks.addNotice(comparison.mismatch + ", so differences from it are not errors" +
                             (coversAllTargets() ? "" : "; write it again"));
    if (!comparison.regressions.empty())
      comparison.changedLines = editedLinesOf(kernel, facts);
    if (auto change = changeOf(kernel, facts, comparison))
      diff.changes.push_back(std::move(*change));
    diff.comparisons[kernel.id][facts.target] = std::move(comparison);
  }

  std::vector<Location> editedLinesOf(const Kernel &kernel, const TargetFacts &facts) const {
    std::vector<Location> edited;
    for (const auto &[file, codeLines] : facts.measured->sourceLines)
      if (const auto changed = reference.changedLines.find(file);
          changed != reference.changedLines.end())
        for (const unsigned line : changed->second)
          if (isPartOf(kernel, facts, file, codeLines, line))
            edited.push_back({.file = file, .line = line});
    return edited;
  }

  void noteRemoved(const RecordRef &record) {
    const std::string &source = record.unit->source;
    if (!results.analysedSources.contains(source) &&
        !reference.selectedDeletedSources.contains(source))
      return;
    for (const TargetRecord &target : record.kernel->targets)
      diff.changes.push_back({.status = Change::Status::Removed,
                              .kernel = idOf(record),
                              .target = target.target,
                              .before = {{target.figures, std::nullopt, target.abiSaveBytes}}});
  }

  const Reference &reference;
  const Results &results;
  const Configs &configs;
  std::vector<RecordRef> former;
  std::set<Arch> recordedArchs;
  std::set<std::string> recordedSources;
  Diff diff;
};

} // namespace

Diff compare(const Reference &reference, const Results &results, const Configs &configs) {
  if (reference.kind == BaselineKind::None)
    return {.remarks = reference.remarks};
  const PhaseTimer timer("comparison");
  return Comparer(reference, results, configs).run();
}

std::vector<Change> inReportOrder(std::vector<Change> changes) {
  std::ranges::stable_sort(changes, {}, [](const Change &c) {
    return std::tie(c.status, c.kernel.source, c.kernel.name, c.target);
  });
  return changes;
}

} // namespace cuspill
