#include "baseline/Compare.h"

#include "baseline/CompareTarget.h"
#include "baseline/Edits.h"
#include "baseline/Mismatch.h"
#include "baseline/Records.h"
#include "gpu/Occupancy.h"
#include "support/Log.h"

namespace cuspill {

namespace {

/// Kernels are matched for each GPU apart, since a baseline may have recorded each at another time.
using Gpu = std::pair<Arch, bool>;
Gpu gpuOf(const Target &target) { return {target.arch, target.jit}; }

const TargetRecord *recordFor(const KernelRecord &kernel, const Target &target) {
  const auto likeness = [&](const TargetRecord &record) {
    return std::tuple(gpuOf(record.target) == gpuOf(target), record.target.ptx == target.ptx,
                      record.target.toolkit == target.toolkit);
  };
  const auto best = std::ranges::max_element(kernel.targets, {}, likeness);
  return best != kernel.targets.end() && std::get<0>(likeness(*best)) ? &*best : nullptr;
}

std::optional<Change> changeOf(const Kernel &kernel, const TargetFacts &facts,
                               const Comparison &comparison) {
  const ResourceUsage &now = *facts.measured;
  Change change{.status = Change::Status::New,
                .kernel = kernel.id,
                .target = facts.target,
                .after = {{now, lowestOccupancy(kernel, facts), facts.abiSaveBytes()}},
                .mismatch = comparison.mismatch,
                .formerLabel = comparison.formerLabel};
  if (!comparison.formerName.empty() &&
      withoutLambdaDetails(comparison.formerName) != withoutLambdaDetails(kernel.id.name))
    change.formerName = comparison.formerName;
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
  return {.source = record.unit->source,
          .name = record.kernel->id.name,
          .signature = record.kernel->id.signature,
          .label = record.kernel->label};
}

class Comparer {
public:
  Comparer(const Reference &reference, const Results &results, const Configs &configs)
      : reference(reference), results(results), configs(configs),
        diff{.kind = reference.kind, .name = reference.name, .remarks = reference.remarks},
        omissions(results.omissions) {
    omissions.insert(reference.omissions.begin(), reference.omissions.end());
    for (const std::string &source : reference.incomparable)
      omissions.insert({Omission::Reason::FailedBefore, source});
    for (const UnitRecord &unit : reference.records)
      for (const KernelRecord &kernel : unit.kernels)
        for (const TargetRecord &record : kernel.targets) {
          recordedGpus[unit.source].insert(gpuOf(record.target));
          std::vector<RecordRef> &records = former[gpuOf(record.target)];
          if (records.empty() || records.back().kernel != &kernel)
            records.push_back({&unit, &kernel, &record});
        }
    for (const Kernel &kernel : results.kernels)
      if (!reference.incomparable.contains(kernel.id.source))
        current.push_back(
            {&kernel, {kernel.id.source, kernel.flags, {recordOf(kernel)}, kernel.buildFlags}});
    for (const Kernel &kernel : results.kernels)
      if (llvm::any_of(kernel.targets, [](const TargetFacts &facts) { return !facts.measured; }))
        unmeasured.insert(kernel.id.source);
  }

  Diff run() {
    std::set<Gpu> gpus;
    for (const Kernel &kernel : results.kernels)
      for (const TargetFacts &facts : kernel.targets)
        gpus.insert(gpuOf(facts.target));
    for (const auto &[gpu, records] : former)
      if (gpus.empty() || gpus.contains(gpu))
        match(gpu, records);
    for (const Current &kernel : current)
      for (const TargetFacts &facts : kernel.kernel->targets)
        if (facts.measured)
          compareTarget(kernel, facts, *facts.measured);
    diff.changes = inReportOrder(std::move(diff.changes));
    diff.coverage = coverage();
    return std::move(diff);
  }

private:
  struct Current {
    const Kernel *kernel = nullptr;
    UnitRecord unit;
    std::map<Gpu, Match> matches;

    RecordRef on(const Target &target) const {
      return {&unit, &unit.kernels.front(), recordFor(unit.kernels.front(), target)};
    }
  };

  /// A revision is measured for this very run, so it has every target that the run has.
  bool isRevision() const { return reference.kind == BaselineKind::Revision; }
  /// Only a baseline file can be written again.
  bool isFile() const { return reference.kind == BaselineKind::File; }

  bool mayHaveMoved(const RecordRef &record) const {
    return results.analysedSources.contains(record.unit->source) ||
           reference.deletedSources.contains(record.unit->source) ||
           reference.vacated.contains({record.kernel->file, record.kernel->id.name});
  }

  void match(const Gpu &gpu, llvm::ArrayRef<RecordRef> records) {
    std::vector<Current *> kernels;
    std::vector<RecordRef> refs;
    for (Current &kernel : current)
      if (const RecordRef ref = kernel.on({.arch = gpu.first, .jit = gpu.second}); ref.target) {
        kernels.push_back(&kernel);
        refs.push_back(ref);
      }
    std::vector<bool> succeeded(records.size());
    for (auto [kernel, match] : llvm::zip(
             kernels, matchKernels(refs, records, [&](auto &r) { return mayHaveMoved(r); }))) {
      if (!match)
        continue;
      kernel->matches[gpu] = *match;
      succeeded[match->former] = true;
      if (records[match->former].unit->source != kernel->unit.source)
        diff.moved.push_back(idOf(records[match->former]));
    }
    // A binary has one copy of a kernel fewer if one of its sources no longer uses it.
    std::set<std::tuple<StringRef, StringRef, ResourceUsage>> copies;
    for (const RecordRef &ref : refs)
      if (ref.target->fromBinary)
        copies.emplace(ref.unit->source, ref.kernel->id.signature, ref.target->figures);
    for (const auto [record, hasSuccessor] : llvm::zip(records, succeeded))
      if (!hasSuccessor && !copies.contains({record.unit->source, record.kernel->id.signature,
                                             record.target->figures}))
        noteRemoved(record, gpu);
  }

  /// Whether a kernel with no record for the GPU is new, and not merely unrecorded there.
  bool isCovered(const Current &kernel, const Gpu &gpu) const {
    if (isRevision() || former.empty())
      return true;
    std::string source = kernel.unit.source;
    if (!recordedGpus.contains(source) && !kernel.matches.empty()) {
      const auto &[otherGpu, match] = *kernel.matches.begin();
      source = former.at(otherGpu)[match.former].unit->source;
    }
    const auto recorded = recordedGpus.find(source);
    return recorded == recordedGpus.end() ? former.contains(gpu) : recorded->second.contains(gpu);
  }

  void compareTarget(const Current &kernel, const TargetFacts &facts, const Measurement &measured) {
    const Gpu gpu = gpuOf(facts.target);
    const Tolerances tolerances = configs.policyFor(*kernel.kernel).tolerances;
    if (const auto match = kernel.matches.find(gpu); match != kernel.matches.end()) {
      add(*kernel.kernel, facts, judgeMatch(kernel, facts, measured, match->second, tolerances));
    } else if (isCovered(kernel, gpu)) {
      add(*kernel.kernel, facts, judgeNewKernel(*kernel.kernel, facts, tolerances));
    } else {
      omissions.insert({Omission::Reason::TargetNotRecorded, kernel.unit.source});
      diff.remarks.addNotice(
          formatted("the baseline has no figures for {0}, so that target is not compared",
                    facts.target.label()));
    }
  }

  Comparison judgeMatch(const Current &kernel, const TargetFacts &facts,
                        const Measurement &measured, const Match &match,
                        const Tolerances &tolerances) const {
    const RecordRef now = kernel.on(facts.target);
    const auto against = [&](size_t position) {
      RecordRef before = former.at(gpuOf(facts.target))[position];
      before.target = recordFor(*before.kernel, facts.target);
      Comparison comparison = comparisonOf(
          {*kernel.kernel, facts, measured, *now.kernel, *now.target, before, *before.target},
          tolerances);
      FlagsThatCount flags =
          before.target->figures == measured ? FlagsThatCount::AllButMacros : FlagsThatCount::All;
      if (!isFile() || match.additional || measured.fromBinary || before.target->fromBinary ||
          reference.indifferentToFlags.contains(kernel.kernel->id))
        flags = FlagsThatCount::None;
      Mismatch mismatch = mismatchOf(now, before, flags);
      comparison.excused = tolerances.mismatch && !mismatch.description.empty();
      comparison.mismatch = std::move(mismatch.description);
      comparison.goneFlags = std::move(mismatch.gone);
      comparison.addedFlags = std::move(mismatch.added);
      return comparison;
    };
    Comparison comparison = against(match.former);
    for (const size_t alternative : match.alternatives)
      if (comparison.hasCertainRegression())
        if (Comparison other = against(alternative); !other.hasCertainRegression())
          comparison = std::move(other);

    // One more compile of a definition is a new kernel, whose only fault can be that it spills.
    if (match.additional && !comparison.regressions.empty() &&
        !llvm::is_contained(comparison.regressions, RegressionKind::Spill))
      return {};
    return comparison;
  }

  Comparison judgeNewKernel(const Kernel &kernel, const TargetFacts &facts,
                            const Tolerances &tolerances) {
    Comparison comparison;
    if (facts.spillBytes() > tolerances.spillBytes)
      comparison.regressions.push_back(RegressionKind::Spill);
    if (facts.verdict() != nullptr)
      llvm::copy_if(facts.measured->warnings, std::back_inserter(comparison.newWarnings),
                    std::mem_fn(&CompilerWarning::attributed));
    if (!comparison.newWarnings.empty())
      comparison.regressions.push_back(RegressionKind::NewWarning);
    if (comparison.regressions.empty())
      return comparison;
    if (isFile() && !recordedGpus.contains(kernel.id.source))
      diff.remarks.addNotice(formatted("the baseline has nothing of {0}, so its kernels are new; "
                                       "if they are not, add it with 'cuspill baseline'",
                                       kernel.id.source));
    return comparison;
  }

  void add(const Kernel &kernel, const TargetFacts &facts, Comparison comparison) {
    if (!comparison.mismatch.empty())
      diff.remarks.addNotice(comparison.mismatch +
                             (comparison.excused ? ", so differences from it are not errors" : "") +
                             (isFile() ? "; write it again" : ""));
    if (comparison.before && comparison.before->figures.spillsUnknown)
      diff.remarks.addNotice(
          "where the baseline does not record a kernel's spills, only its stack, "
          "registers and shared memory are compared");
    if (!comparison.regressions.empty()) {
      edits.addTo(comparison, kernel, facts);
      if (diff.hunks.empty())
        diff.hunks = reference.hunks;
    }
    if (auto change = changeOf(kernel, facts, comparison);
        change && !(facts.measured->fromBinary && isRepeated(*change)))
      diff.changes.push_back(std::move(*change));
    diff.comparisons[kernel.id][facts.target] = std::move(comparison);
  }

  /// Whether another copy of the kernel in its binary has changed in the same way.
  bool isRepeated(const Change &change) {
    const auto figuresOf = [](const std::optional<Change::Side> &side) {
      return side ? side->figures : ResourceUsage();
    };
    return !shownChanges
                .emplace(change.kernel.source, change.kernel.signature, change.target,
                         figuresOf(change.before), figuresOf(change.after))
                .second;
  }

  /// A source counts if one of its kernels was compared, or if it has none and nothing is amiss.
  Coverage coverage() const {
    std::set<std::string> sources = results.analysedSources;
    for (const Omission &omission : omissions)
      if (omission.kernel.empty())
        sources.erase(omission.source);
    for (const KernelId &kernel : llvm::make_first_range(diff.comparisons))
      sources.insert(kernel.source);
    return {static_cast<unsigned>(sources.size()), {omissions.begin(), omissions.end()}};
  }

  void noteRemoved(const RecordRef &record, const Gpu &gpu) {
    const std::string &source = record.unit->source;
    if ((!results.analysedSources.contains(source) &&
         !reference.selectedDeletedSources.contains(source)) ||
        unmeasured.contains(source))
      return;
    for (const TargetRecord &target : record.kernel->targets)
      if (gpuOf(target.target) == gpu)
        diff.changes.push_back({.status = Change::Status::Removed,
                                .kernel = idOf(record),
                                .target = target.target,
                                .before = {{target.figures, std::nullopt, target.abiSaveBytes}}});
  }

  const Reference &reference;
  const Results &results;
  const Configs &configs;
  EditFinder edits{reference, results.sources};
  Diff diff;
  std::set<Omission> omissions;
  std::vector<Current> current;
  std::set<std::tuple<std::string, std::string, Target, ResourceUsage, ResourceUsage>> shownChanges;
  /// The sources with a kernel that has only an estimate, and so cannot be matched.
  std::set<std::string> unmeasured;
  std::map<Gpu, std::vector<RecordRef>> former;
  /// By source.
  std::map<std::string, std::set<Gpu>> recordedGpus;
};

/// What a merge takes over from its other parent was judged when it entered that branch.
Diff withoutInherited(Diff diff, const Diff &fromOtherParent) {
  std::set<std::pair<KernelId, Target>> inherited;
  for (auto &[kernel, targets] : diff.comparisons)
    for (auto &[target, comparison] : targets)
      if (const Comparison *other = fromOtherParent.find(kernel, target);
          other != nullptr && !comparison.regressions.empty() && other->regressions.empty()) {
        comparison = *other;
        inherited.emplace(kernel, target);
      }
  const auto isInherited = [&](const Change &c) {
    return inherited.contains({c.kernel, c.target});
  };
  llvm::erase_if(diff.changes, isInherited);
  llvm::copy_if(fromOtherParent.changes, std::back_inserter(diff.changes), isInherited);
  diff.changes = inReportOrder(std::move(diff.changes));
  return diff;
}

} // namespace

Diff compare(const Reference &reference, const Results &results, const Configs &configs) {
  if (reference.kind == BaselineKind::None)
    return {.remarks = reference.remarks};
  const PhaseTimer timer("comparison");
  Diff diff = Comparer(reference, results, configs).run();
  for (const Reference &parent : reference.otherParents)
    diff = withoutInherited(std::move(diff), Comparer(parent, results, configs).run());
  return diff;
}

std::vector<Change> inReportOrder(std::vector<Change> changes) {
  std::ranges::stable_sort(changes, {}, [](const Change &c) {
    return std::tie(c.status, c.kernel.source, c.kernel.name, c.target);
  });
  return changes;
}

} // namespace cuspill
