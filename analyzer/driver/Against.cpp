#include "driver/Against.h"

#include "baseline/Identity.h"
#include "baseline/Records.h"

#include <llvm/Support/Path.h>

#include <algorithm>

namespace cuspill {
namespace {

/// The unit as a compile of that source in the revision's folder.
Unit inRevision(Unit unit, const std::string &source, const Revision &revision) {
  unit.source = source;
  unit.headers.clear();
  for (Job &job : unit.jobs) {
    const std::string root = std::exchange(job.paths.root, revision.folder());
    const std::string folder = job.command.folder;
    job.command.file = joinPath(root, source);
    job.command = relocated(std::move(job.command), root, revision.folder());
    if (!isFolder(job.command.folder))
      job.command.folder = folder;
    job.paths.folder = job.command.folder;
    for (const PathOption &option : job.command.paths)
      if (isWithin(option.path, revision.folder()) &&
          llvm::is_contained(job.paths.libraryFolders,
                             replaceAll(option.path, revision.folder(), root)))
        std::ranges::replace(job.paths.libraryFolders,
                             replaceAll(option.path, revision.folder(), root), option.path);
  }
  return unit;
}

/// A generated source is in no revision, but the headers that it includes are.
bool existedBefore(const Unit &unit, const Revision &revision, const Inputs &inputs) {
  const std::string &file = unit.command().file;
  const std::string database = resolvePath(inputs.databasePath);
  const std::string build = isFolder(database) ? database : parentOf(database);
  const bool generated = !inputs.databasePath.empty() && build != inputs.root &&
                         !isWithin(inputs.root, build) && isWithin(file, build);
  return revision.tracks(unit.source) || generated || !isWithin(file, inputs.root) ||
         (exists(joinPath(revision.folder(), unit.source)) && revision.ignores(unit.source));
}

std::string contentsOf(const std::string &path) {
  return llvm::expectedToOptional(readBytes(path)).value_or("");
}

/// The deleted file that a new source is most like, as git's rename detection would find it.
std::optional<std::string> predecessorOf(const Unit &unit, const Strings &deleted,
                                         const Revision &revision) {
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
                                 const Inputs &inputs, const RunOptions &options,
                                 const Cache &cache, Project &project) {
  const Strings deleted = revision.deletedFiles();
  std::vector<Unit> former;
  std::multimap<std::string, std::string> successors;
  for (const Unit &unit : units)
    if (const auto source = existedBefore(unit, revision, inputs)
                                ? std::optional(unit.source)
                                : predecessorOf(unit, deleted, revision)) {
      former.push_back(inRevision(unit, *source, revision));
      successors.emplace(*source, unit.source);
    }
  // A deleted source has no command any more; a neighbour's serves to list its kernels.
  for (const std::string &path : deleted)
    if (path.ends_with(".cu") && !successors.contains(path) && !units.empty() &&
        inputs.covers(project.absolute(path)) && !project.excludes(path, path)) {
      const auto *neighbour =
          llvm::find_if(units, [&](auto &unit) { return parentOf(unit.source) == parentOf(path); });
      former.push_back(
          inRevision(neighbour == units.end() ? units.front() : *neighbour, path, revision));
    }

  Project past(revision.folder());
  Analysis analysis = analyse(
      former,
      [&] {
        std::vector<Unit> others;
        for (const Unit &unit : otherRelocatableUnits(inputs, units, options))
          others.push_back(inRevision(unit, unit.source, revision));
        return others;
      },
      options, cache, past);

  RevisionBaseline result;
  for (const Problem &problem : past.problems)
    for (auto [at, end] = successors.equal_range(problem.file); problem.fatal && at != end; ++at) {
      project.addProblem(at->second, Problem::Step::Baseline,
                         formatted("cannot be compared, because at {0}, with today's flags, it {1}",
                                   options.againstRevision, problem.message));
      result.incomparable.insert(at->second);
    }
  for (Kernel &kernel : analysis.kernels) // a generated header is reached through a link
    kernel.location.file = project.relative(kernel.location.file);
  llvm::erase_if(analysis.kernels, [&](const Kernel &kernel) {
    return !analysis.analysedSources.contains(kernel.source) ||
           project.excludes(kernel.source, kernel.location.file);
  });
  result.baseline = baselineOf(analysis.kernels);
  return result;
}

void addChangedLines(const Revision &revision, std::vector<Kernel> &kernels) {
  std::map<std::string, std::vector<unsigned>> changed;
  for (Kernel &kernel : kernels)
    for (TargetFacts &facts : kernel.targets) {
      if (!facts.measured || !facts.comparison || facts.comparison->setbacks.empty())
        continue;
      for (const auto &[file, codeLines] : facts.measured->sourceLines) {
        if (!changed.contains(file))
          changed[file] = revision.changedLines(file);
        for (const unsigned line : changed[file])
          if (isPartOf(kernel, facts, file, codeLines, line))
            facts.comparison->changedLines.push_back({.file = file, .line = line});
      }
    }
}

} // namespace cuspill
