#include "commands/MeasureRevision.h"

#include "baseline/Identity.h"
#include "baseline/Records.h"
#include "engine/Analysis.h"
#include "engine/RebaseToSnapshot.h"
#include "project/ConfigTree.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "vcs/Git.h"
#include "vcs/Snapshots.h"

#include <llvm/Support/Path.h>

namespace cuspill {

namespace {

std::string contentsOf(const std::string &path) { return readIfPresent(path).value_or(""); }

/// Plans the compiles of the revision.
class FormerUnits {
public:
  FormerUnits(const Snapshot &revision, const Inputs &inputs) : revision(revision), inputs(inputs) {
    llvm::copy_if(*revision.tracked, std::back_inserter(deleted),
                  [&](const std::string &path) { return !exists(inputs.absolute(path)); });
  }

  void addFormerSelf(const Unit &unit) {
    if (const auto source =
            existedBefore(unit) ? std::optional(unit.source) : predecessorOf(unit)) {
      add(unit, *source);
      successors.emplace(*source, unit.source);
    }
  }

  /// Sources that are deleted, or that have lost a kernel which the run has found elsewhere. A
  /// neighbour's command serves for them.
  void addSourcesThatLostKernels(llvm::ArrayRef<Unit> present, llvm::ArrayRef<Kernel> kernels,
                                 ConfigTree &configs) {
    std::set<std::string> names;
    for (const Kernel &kernel : kernels)
      names.insert(unqualifiedName(kernel.id.name));
    for (const std::string &path : llvm::make_filter_range(*revision.tracked, isCudaSource)) {
      if (present.empty() || successors.contains(path) || configs.excludes(path, path))
        continue;
      const std::string then = contentsOf(joinPath(revision.copy, path));
      const std::string now = contentsOf(inputs.absolute(path));
      const auto isLost = [&](StringRef name) {
        return StringRef(then).contains(name) && !StringRef(now).contains(name);
      };
      const bool listed = llvm::is_contained(deleted, path) && inputs.covers(inputs.absolute(path));
      if (!listed && (then == now || llvm::none_of(names, isLost)))
        continue;
      const auto *neighbour = llvm::find_if(
          present, [&](auto &unit) { return parentOf(unit.source) == parentOf(path); });
      add(neighbour == present.end() ? present.front() : *neighbour, path);
    }
  }

  std::vector<Unit> units;
  /// From a former source to today's.
  std::multimap<std::string, std::string> successors;

private:
  /// The parts of a file that was split have one predecessor.
  void add(const Unit &model, const std::string &source) {
    if (source == model.source || llvm::none_of(units, [&](const Unit &other) {
          return other.source == source && other.command().codeFlags == model.command().codeFlags;
        }))
      units.push_back(rebaseToSnapshot(model, source, revision, inputs));
  }

  /// A generated source is in no revision, but the headers that it includes are.
  bool existedBefore(const Unit &unit) const {
    const std::string file = joinPath(inputs.workTree, unit.source);
    const std::string database = resolvePath(inputs.databasePath);
    const std::string build = isFolder(database) ? database : parentOf(database);
    const bool generated =
        !inputs.databasePath.empty() && !isWithin(inputs.workTree, build) && isWithin(file, build);
    return revision.tracks(unit.source) || generated || !isWithin(file, inputs.workTree) ||
           (exists(joinPath(revision.copy, unit.source)) &&
            isIgnored(inputs.workTree, unit.source));
  }

  /// The deleted file that a new source is most like, as git's rename detection would find it.
  std::optional<std::string> predecessorOf(const Unit &unit) const {
    unsigned best = 30; // percent of the lines
    std::optional<std::string> predecessor;
    for (const std::string &path : deleted) {
      if (llvm::sys::path::extension(path) != llvm::sys::path::extension(unit.source))
        continue;
      const unsigned likeness = similarity(contentsOf(unit.command().file),
                                           contentsOf(joinPath(revision.copy, path)), "\r\n") +
                                (fileNameOf(path) == fileNameOf(unit.source) ? 30 : 0);
      if (likeness > best) {
        best = likeness;
        predecessor = path;
      }
    }
    return predecessor;
  }

  const Snapshot &revision;
  const Inputs &inputs;
  Strings deleted;
};

/// A changed file of the work tree that a kernel of the revision has code from, as it has where a
/// header is included by its absolute path.
std::optional<std::string> leakInto(const Kernel &kernel, const Snapshot &revision,
                                    const Inputs &inputs) {
  for (const TargetFacts &facts : kernel.targets) {
    if (!facts.measured)
      continue;
    for (const std::string &file : llvm::make_first_range(facts.measured->sourceLines))
      if (std::string path = relativeTo(file, inputs.workTree);
          path != file && revision.tracks(path) &&
          contentsOf(file) != contentsOf(joinPath(revision.copy, path)))
        return path;
  }
  return std::nullopt;
}

/// Today's configuration decides later which kernels count, so the units get the defaults.
Plan planOf(std::vector<Unit> units, const Plan &today, const Snapshot &revision) {
  Plan plan{.inputs = {.root = revision.copy, .workTree = revision.copy},
            .scope = KernelScope::WholeSources,
            .remarks = Remarks(revision.copy)};
  std::ranges::stable_sort(units, {}, &Unit::source);
  plan.units = numbered(std::move(units));
  const auto defaults = std::make_shared<const Config>();
  for (Unit &unit : plan.units)
    unit.config = defaults;
  plan.linkCandidates = [&](const Plan &) {
    FormerUnits others(revision, today.inputs);
    for (const Unit &unit : today.linkCandidates(today))
      others.addFormerSelf(unit);
    return std::move(others.units);
  };
  return plan;
}

void markIncomparable(const std::string &source, const Problem &cause, const Plan &plan,
                      Reference &reference) {
  reference.incomparable.insert(source);
  const std::string message =
      formatted("cannot be compared, because at {0}, with today's flags, it {1}", plan.baselineName,
                cause.message);
  // A broken HEAD must not block the commit that fixes it.
  if (plan.mode == SelectionMode::ChangedFiles)
    reference.remarks.addNotice(source + " " + replaceAll(message, plan.inputs.root + "/", ""));
  else
    reference.remarks.addProblem(source, Problem::Step::Baseline, message);
}

std::map<std::string, std::vector<unsigned>> changedLinesOf(const Results &results,
                                                            const Snapshot &revision) {
  std::map<std::string, std::vector<unsigned>> changed;
  for (const Kernel &kernel : results.kernels)
    for (const TargetFacts &facts : kernel.targets)
      if (facts.measured)
        for (const std::string &file : llvm::make_first_range(facts.measured->sourceLines))
          if (const auto [entry, added] = changed.try_emplace(file); added)
            entry->second = changedLines(revision, results.root, file);
  return changed;
}

} // namespace

Reference measureRevision(const Context &context, const Plan &plan, const Depth &depth,
                          const Results &results, const Snapshot &revision) {
  const PhaseTimer timer("measuring " + plan.baselineName);
  const Inputs &inputs = plan.inputs;
  Reference reference{.kind = BaselineKind::Revision,
                      .name = plan.baselineName,
                      .changedLines = changedLinesOf(results, revision),
                      .remarks = Remarks(inputs.root)};
  ConfigTree configs(inputs.root, context.settings.checkNames, reference.remarks);
  FormerUnits former(revision, inputs);
  for (const Unit &unit : plan.units)
    former.addFormerSelf(unit);
  former.addSourcesThatLostKernels(plan.units, results.kernels, configs);

  Results past = analyze(context, planOf(std::move(former.units), plan, revision), depth);
  for (const Kernel &kernel : past.kernels)
    if (const auto leak = leakInto(kernel, revision, inputs)) {
      past.remarks.addProblem(
          kernel.id.source, Problem::Step::Baseline,
          formatted("still includes today's {0}; include that by a relative path", *leak));
      past.analysedSources.erase(kernel.id.source);
    }
  for (const Problem &problem : past.remarks.problems)
    for (auto [at, end] = former.successors.equal_range(problem.file); problem.fatal && at != end;
         ++at)
      markIncomparable(at->second, problem, plan, reference);

  // The revision reaches generated headers through links to the work tree.
  for (Kernel &kernel : past.kernels)
    kernel.location.file = relativeTo(kernel.location.file, inputs.workTree);
  llvm::erase_if(past.kernels, [&](const Kernel &kernel) {
    return !past.analysedSources.contains(kernel.id.source) ||
           configs.excludes(kernel.id.source, kernel.location.file);
  });
  reference.records = baselineOf(past.kernels);
  return reference;
}

} // namespace cuspill
