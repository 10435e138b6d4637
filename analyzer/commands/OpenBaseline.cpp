#include "commands/OpenBaseline.h"

#include "baseline/Compare.h"
#include "commands/FlagTrials.h"
#include "commands/MeasureRevision.h"
#include "engine/Exposures.h"
#include "model/KernelLabels.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "vcs/Git.h"
#include "vcs/GitMirror.h"

namespace cuspill {

namespace {

using Revision = BaselineSource::Revision;

Expected<BaselineSource::Contents> load(const Plan &plan) {
  // A commit that touches no CUDA needs no baseline.
  if (plan.baselineKind == BaselineKind::None ||
      (plan.units.empty() && plan.selection.mode == SelectionMode::ChangedFiles))
    return std::monostate();
  if (plan.baselineKind == BaselineKind::File)
    return BaselineIndex::open(plan.baselineName, plan.snapshot);
  Strings names{plan.baselineName};
  llvm::append_range(names, plan.selection.baseline.otherParents);
  std::vector<Revision> revisions;
  for (const std::string &name : names) {
    auto snapshot = snapshotOfRevision(plan.inputs.root, name);
    if (!snapshot)
      return snapshot.takeError();
    revisions.push_back({name, std::move(*snapshot)});
  }
  return revisions;
}

/// Tells whether today's tree has lost a source.
class Deletions {
public:
  explicit Deletions(const Plan &plan) : plan(plan) {}

  bool include(const std::string &source) {
    Mirror *mirror = plan.snapshot.mirror.get();
    if (const std::string path = plan.inputs.absolute(source);
        mirror != nullptr ? mirror->tracks(source) || plan.snapshot.has(path) : exists(path))
      return false;
    if (!sparse)
      sparse = filesOutsideSparseCheckout(plan.inputs.root);
    return !sparse->contains(source);
  }

private:
  const Plan &plan;
  std::optional<std::set<std::string>> sparse;
};

/// Looks in today's tree for the recorded sources and kernels that this run has not compiled.
void noteWhatIsGone(Reference &reference, const Plan &plan, const Results &results) {
  const bool reportsRemovals = !plan.selection.shard || plan.selection.shard->index == 1;
  reference.deletedSources = deletedSourcesOf(reference.records, plan);
  std::map<std::string, std::optional<std::string>> texts;
  for (const UnitRecord &unit : reference.records) {
    const std::string path = plan.inputs.absolute(unit.source);
    if (reference.deletedSources.contains(unit.source) && reportsRemovals &&
        plan.inputs.covers(path))
      reference.selectedDeletedSources.insert(unit.source);
    if (results.analysedSources.contains(unit.source) || !exists(path) || !plan.binaries.empty())
      continue;
    for (const KernelRecord &kernel : unit.kernels) {
      if (kernel.file.empty())
        continue;
      const auto [text, added] = texts.try_emplace(kernel.file);
      if (added)
        text->second = plan.snapshot.read(plan.inputs.absolute(kernel.file));
      if (!text->second ||
          !StringRef(*text->second).contains(writtenNameOf(kernel.id.name, kernel.label)))
        reference.vacated.emplace(kernel.file, kernel.id.name);
    }
  }
}

/// The .cu files in the selection that no compile reads. Against a revision, only those that differ
/// from it count.
std::set<Omission> sourcesNotInDatabase(const Context &context, const Plan &plan,
                                        const Snapshot *revision) {
  const Inputs &inputs = plan.inputs;
  if (inputs.databasePath.empty() || plan.selection.mode != SelectionMode::Explicit ||
      (plan.units.empty() && !plan.binaries.empty()))
    return {};
  Strings folders = inputs.paths.empty() ? Strings{inputs.root} : inputs.paths;
  llvm::erase_if(folders, std::not_fn(isFolder));
  Strings files;
  if (revision != nullptr && !folders.empty())
    files =
        valueOrLog(revision->mirror->differences(), "cannot list the new sources").value_or(files);
  for (const std::string &folder : revision == nullptr ? folders : Strings())
    llvm::append_range(files, filesUnder(folder, isCudaSource).files);
  std::set<StringRef> planned;
  for (const Unit &unit : plan.units)
    planned.insert(unit.entry.file);
  Remarks unreported;
  ConfigTree configs(inputs.root, plan.snapshot, context.settings.checkNames, unreported);
  llvm::erase_if(files, [&](const std::string &file) {
    return !isCudaSource(file) || inputs.lists(file) || planned.contains(file) ||
           !inputs.covers(file) || !exists(file) || configs.excludes(file, file);
  });
  std::set<Omission> omissions;
  for (const std::string &file : files)
    omissions.insert({Omission::Reason::NotInDatabase, inputs.relative(file)});
  for (const Exposure &exposure : findExposures(context, plan.units, plan.snapshot, files))
    for (const unsigned at : exposure.paths)
      omissions.erase({Omission::Reason::NotInDatabase, inputs.relative(files[at])});
  return omissions;
}

Reference referenceFrom(const BaselineIndex &file, const Context &context, const Plan &plan,
                        const Depth &depth, const Results &results) {
  Deletions deletions(plan);
  auto records = file.recordsFor(
      results, [&](const std::string &source) { return deletions.include(source); });
  Reference reference{.remarks = Remarks(plan.inputs.root)};
  if (!records) {
    reference.remarks.addProblem(plan.baselineName, Problem::Step::Baseline,
                                 llvm::toString(records.takeError()));
    return reference;
  }
  reference = {BaselineKind::File, plan.inputs.relative(plan.baselineName), std::move(*records)};
  noteWhatIsGone(reference, plan, results);
  // A binary may have the kernels of any source, or be another build of any recorded file.
  if (!plan.binaries.empty())
    for (const UnitRecord &unit : reference.records)
      for (const KernelRecord &kernel : unit.kernels)
        reference.vacated.emplace(kernel.file, kernel.id.name);
  reference.omissions = sourcesNotInDatabase(context, plan, nullptr);
  if (depth.compiles())
    reference.indifferentToFlags = kernelsIndifferentToFlags(
        context, plan, results, compare(reference, results, plan.configs));
  return reference;
}

} // namespace

std::set<std::string> deletedSourcesOf(const Baseline &records, const Plan &plan) {
  Deletions deletions(plan);
  std::set<std::string> sources;
  for (const UnitRecord &unit : records)
    if (deletions.include(unit.source))
      sources.insert(unit.source);
  return sources;
}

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
  if (const auto *file = std::get_if<BaselineIndex>(&contents))
    return referenceFrom(*file, context, plan, depth, results);

  const auto &revisions = std::get<std::vector<Revision>>(contents);
  std::vector<Reference> parents;
  for (const auto &[name, snapshot] : revisions) {
    parents.push_back(measureRevision(context, plan, depth, results, snapshot, name));
    noteWhatIsGone(parents.back(), plan, results);
  }
  reference = std::move(parents.front());
  reference.omissions = sourcesNotInDatabase(context, plan, &revisions.front().snapshot);
  std::ranges::move(llvm::drop_begin(parents), std::back_inserter(reference.otherParents));
  return reference;
}

PlanWithBaseline openBaseline(Plan plan) {
  auto contents = load(plan);
  if (contents)
    return {std::move(plan), BaselineSource(std::move(*contents))};
  plan.remarks.addProblem(plan.baselineName, Problem::Step::Baseline,
                          llvm::toString(contents.takeError()));
  plan.units.clear();
  plan.binaries.clear();
  return {std::move(plan), BaselineSource()};
}

} // namespace cuspill
