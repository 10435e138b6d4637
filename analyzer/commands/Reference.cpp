#include "commands/Reference.h"

#include "baseline/Identity.h"
#include "baseline/Records.h"
#include "engine/RebaseToSnapshot.h"

#include <llvm/Support/Path.h>

#include <algorithm>

namespace cuspill {
namespace {

std::string contentsOf(const std::string &path) {
  return llvm::expectedToOptional(readBytes(path)).value_or("");
}

/// Plans the compiles of the revision.
class FormerUnits {
public:
  FormerUnits(const Revision &revision, const Inputs &inputs)
      : revision(revision), inputs(inputs), deleted(revision.deletedFiles(inputs.root)) {}

  void addFormerSelf(const Unit &unit) {
    if (const auto source =
            existedBefore(unit) ? std::optional(unit.source) : predecessorOf(unit)) {
      add(unit, *source);
      successors.emplace(*source, unit.source);
    }
  }

  /// Sources that are deleted, or that have lost a kernel which the run has found elsewhere. A
  /// neighbour's command serves for them.
  void addLosers(llvm::ArrayRef<Unit> present, llvm::ArrayRef<Kernel> kernels, Project &project) {
    std::set<std::string> names;
    for (const Kernel &kernel : kernels)
      names.insert(unqualifiedName(kernel.id.name));
    for (const std::string &path : llvm::make_filter_range(revision.files(), isCudaSource)) {
      if (present.empty() || successors.contains(path) || project.excludes(path, path))
        continue;
      const std::string then = contentsOf(joinPath(revision.folder(), path));
      const std::string now = contentsOf(project.absolute(path));
      const auto isLost = [&](StringRef name) {
        return StringRef(then).contains(name) && !StringRef(now).contains(name);
      };
      const bool listed =
          llvm::is_contained(deleted, path) && inputs.covers(project.absolute(path));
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
      units.push_back(inRevision(model, source, revision, inputs));
  }

  /// A generated source is in no revision, but the headers that it includes are.
  bool existedBefore(const Unit &unit) const {
    const std::string file = joinPath(inputs.workTree, unit.source);
    const std::string database = resolvePath(inputs.databasePath);
    const std::string build = isFolder(database) ? database : parentOf(database);
    const bool generated =
        !inputs.databasePath.empty() && !isWithin(inputs.workTree, build) && isWithin(file, build);
    return revision.tracks(unit.source) || generated || !isWithin(file, inputs.workTree) ||
           (exists(joinPath(revision.folder(), unit.source)) && revision.ignores(unit.source));
  }

  /// The deleted file that a new source is most like, as git's rename detection would find it.
  std::optional<std::string> predecessorOf(const Unit &unit) const {
    unsigned best = 30; // percent of the lines
    std::optional<std::string> predecessor;
    for (const std::string &path : deleted) {
      if (llvm::sys::path::extension(path) != llvm::sys::path::extension(unit.source))
        continue;
      const unsigned likeness = similarity(contentsOf(unit.command().file),
                                           contentsOf(joinPath(revision.folder(), path)), "\r\n") +
                                (fileNameOf(path) == fileNameOf(unit.source) ? 30 : 0);
      if (likeness > best) {
        best = likeness;
        predecessor = path;
      }
    }
    return predecessor;
  }

  const Revision &revision;
  const Inputs &inputs;
  Strings deleted;
};

/// A changed file of the work tree that a kernel of the revision has code from, as it has where a
/// header is included by its absolute path.
std::optional<std::string> leakInto(const Kernel &kernel, const Revision &revision,
                                    const Inputs &inputs) {
  for (const TargetFacts &facts : kernel.targets) {
    if (!facts.measured)
      continue;
    for (const std::string &file : llvm::make_first_range(facts.measured->sourceLines))
      if (std::string path = relativeTo(file, inputs.workTree);
          path != file && revision.tracks(path) &&
          contentsOf(file) != contentsOf(joinPath(revision.folder(), path)))
        return path;
  }
  return std::nullopt;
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

} // namespace

RevisionBaseline measureRevision(const Revision &revision, llvm::ArrayRef<Unit> units,
                                 llvm::ArrayRef<Kernel> kernels, const Inputs &inputs,
                                 const RunOptions &options, const Cache &cache, Project &project) {
  FormerUnits former(revision, inputs);
  llvm::for_each(units, [&](const Unit &unit) { former.addFormerSelf(unit); });
  former.addLosers(units, kernels, project);
  const auto otherUnits = [&] {
    FormerUnits others(revision, inputs);
    for (const Unit &unit : otherRelocatableUnits(inputs, units, options))
      others.addFormerSelf(unit);
    return std::move(others.units);
  };
  Project past(revision.folder());
  Analysis analysis = analyse(former.units, otherUnits, options, cache, past);

  for (const Kernel &kernel : analysis.kernels)
    if (const auto leak = leakInto(kernel, revision, inputs)) {
      past.addProblem(
          kernel.source, Problem::Step::Baseline,
          formatted("still includes today's {0}; include that by a relative path", *leak));
      analysis.analysedSources.erase(kernel.source);
    }
  RevisionBaseline result;
  for (const Problem &problem : past.problems)
    for (auto [at, end] = former.successors.equal_range(problem.file); problem.fatal && at != end;
         ++at) {
      project.addProblem(at->second, Problem::Step::Baseline,
                         formatted("cannot be compared, because at {0}, with today's flags, it {1}",
                                   options.againstRevision, problem.message));
      result.incomparable.insert(at->second);
    }
  for (Kernel &kernel : analysis.kernels) // a generated header is reached through a link
    kernel.location.file = relativeTo(kernel.location.file, inputs.workTree);
  llvm::erase_if(analysis.kernels, [&](const Kernel &kernel) {
    return !analysis.analysedSources.contains(kernel.source) ||
           project.excludes(kernel.source, kernel.location.file);
  });
  result.baseline = baselineOf(analysis.kernels);
  return result;
}

void addChangedLines(const Revision &revision, std::vector<Kernel> &kernels, Project &project) {
  std::map<std::string, std::vector<unsigned>> changed;
  for (Kernel &kernel : kernels)
    for (TargetFacts &facts : kernel.targets) {
      if (!facts.measured || !facts.comparison || facts.comparison->setbacks.empty())
        continue;
      for (const auto &[file, codeLines] : facts.measured->sourceLines) {
        if (!changed.contains(file))
          changed[file] = revision.changedLines(file, project.root());
        for (const unsigned line : changed[file])
          if (isPartOf(kernel, facts, file, codeLines, line))
            facts.comparison->changedLines.push_back({.file = file, .line = line});
      }
    }
}

} // namespace cuspill
