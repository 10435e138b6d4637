#include "commands/MeasureRevision.h"

#include "baseline/Records.h"
#include "commands/FormerUnits.h"
#include "engine/Exposures.h"
#include "project/Includers.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "vcs/Hunks.h"

#include <llvm/ADT/Sequence.h>

namespace cuspill {

namespace {

bool spills(const Kernel &kernel) {
  return llvm::any_of(kernel.targets,
                      [](const TargetFacts &facts) { return facts.spillBytes() > 0; });
}

class RevisionMeasurer {
public:
  RevisionMeasurer(const Context &context, const Plan &plan, const Depth &depth,
                   const Results &results, const Snapshot &revision, const std::string &name)
      : context(context), plan(plan), inputs(plan.inputs), depth(depth), results(results),
        revision(revision), former(context, plan, revision),
        reference{.kind = BaselineKind::Revision, .name = name, .remarks = Remarks(inputs.root)} {}

  Reference run() {
    const auto exposures = findExposures(context, plan.units, plan.snapshot, changedPaths());
    const std::set<std::string> unchanged = unchangedSources(exposures);
    measured = unchanged;
    for (const Kernel &kernel : results.kernels)
      if (unchanged.contains(kernel.id.source))
        kernels.push_back(kernel);
      else
        addChangedLines(kernel);
    addEditedHeaders(exposures);
    llvm::sort(reference.hunks);
    measureFormerSelves(unchanged);
    measure(sourcesThatLostKernels());
    measureOtherIncluders();
    noteChangedBuild();

    llvm::erase_if(kernels, [&](const Kernel &kernel) {
      return former.today.configs.excludes(kernel.id.source, kernel.location.file);
    });
    reference.records = baselineOf(kernels);
    return std::move(reference);
  }

private:
  /// Those whose command and every dependency are the same in the revision. A commit's sources are
  /// selected because they differ, and what a device link brings in is no dependency.
  std::set<std::string> unchangedSources(llvm::ArrayRef<Exposure> exposures) {
    if (plan.selection.mode == SelectionMode::ChangedFiles)
      return {};
    std::set<std::string> sources = results.analysedSources;
    for (const auto [unit, exposure] : llvm::zip(plan.units, exposures))
      if (exposure.any() || !exposure.failure.empty() || unit.command().options.relocatable ||
          !former.hasSameCommand(unit))
        sources.erase(unit.source);
    vlog("unchanged since {0}, so not compiled again: {1}", reference.name,
         counted(sources.size(), "source"));
    return sources;
  }

  const Strings &changedPaths() {
    return plan.selection.mode == SelectionMode::ChangedFiles ? inputs.paths : former.differences();
  }

  void noteChangedBuild() {
    const Strings &paths = changedPaths();
    if (const auto script = llvm::find_if(paths, isBuildScript);
        script != paths.end() && !inputs.databasePath.empty())
      reference.remarks.addNotice(
          formatted("{0} has changed since {1}, but both sides are compiled with today's build; "
                    "only a baseline file shows what a change of its flags does",
                    inputs.relative(*script), reference.name));
  }

  void addChangedLines(const Kernel &kernel) {
    std::set<std::string> files{kernel.id.source, kernel.origin.call.file,
                                kernel.origin.boundsArgument.file};
    for (const KernelLaunch &launch : kernel.launches)
      files.insert(launch.location.file);
    for (const TargetFacts &facts : kernel.targets)
      if (facts.measured)
        for (const std::string &file : llvm::make_first_range(facts.measured->sourceLines))
          files.insert(file);
    addEditsOf(files);
  }

  /// A header of constants or macros changes a kernel, though no code comes from it.
  void addEditedHeaders(llvm::ArrayRef<Exposure> exposures) {
    constexpr size_t mostHeaders = 100;
    std::set<std::string> files;
    for (const auto [unit, exposure] : llvm::zip(plan.units, exposures))
      for (const unsigned at : exposure.paths)
        if (const std::string file = inputs.relative(changedPaths()[at]);
            files.size() < mostHeaders || files.contains(file)) {
          files.insert(file);
          reference.editedHeaders[unit.source].insert(file);
        }
    addEditsOf(files);
  }

  void addEditsOf(const std::set<std::string> &files) {
    for (const std::string &file : files) {
      const auto [entry, added] = reference.changedLines.try_emplace(file);
      if (!added || file.empty() || file.starts_with("/") || !revision.mirror->tracks(file))
        continue;
      const std::string path = inputs.absolute(file);
      for (Hunk &hunk : hunksBetween(revision.pathTo(path), plan.snapshot.pathTo(path), file)) {
        llvm::append_range(entry->second,
                           llvm::seq(hunk.line, hunk.line + std::max(hunk.count, 1U)));
        reference.hunks.push_back(std::move(hunk));
      }
    }
  }

  Remarks measure(llvm::ArrayRef<FormerUnit> units) {
    for (const FormerUnit &unit : units)
      measured.insert(unit.source);
    Depth forRecords = depth;
    forRecords.needsCauses = nullptr; // A revision has no findings.
    Results past = former.measure(units, forRecords);
    std::ranges::move(past.kernels, std::back_inserter(kernels));
    return std::move(past.remarks);
  }

  void measureFormerSelves(const std::set<std::string> &unchanged) {
    std::vector<FormerUnit> units;
    std::multimap<std::string, std::string> successors;
    for (const Unit &unit : plan.units)
      if (auto self = unchanged.contains(unit.source) ? std::nullopt : former.formerSelfOf(unit)) {
        successors.emplace(self->source, unit.source);
        units.push_back(std::move(*self));
      }
    const Remarks remarks = measure(units);
    for (const Problem &problem : remarks.problems)
      for (auto [at, end] = successors.equal_range(problem.file); problem.fatal && at != end; ++at)
        markIncomparable(at->second, problem);
  }

  void markIncomparable(const std::string &source, const Problem &cause) {
    reference.incomparable.insert(source);
    const std::string message =
        formatted("cannot be compared, because at {0}, with today's flags, it {1}", reference.name,
                  cause.message);
    // A broken HEAD must not block the commit that fixes it.
    if (plan.selection.mode == SelectionMode::ChangedFiles)
      reference.remarks.addNotice(source + " " + message);
    else
      reference.remarks.addProblem(source, Problem::Step::Baseline, message);
  }

  /// Today's kernels for whose key no kernel of the revision has been measured so far.
  std::vector<const Kernel *> unknownBy(llvm::function_ref<StringRef(const Kernel &)> place) const {
    std::set<std::pair<StringRef, StringRef>> known;
    for (const Kernel &kernel : kernels)
      known.emplace(place(kernel), kernel.id.signature);
    std::vector<const Kernel *> unknown;
    for (const Kernel &kernel : results.kernels)
      if (!known.contains({place(kernel), kernel.id.signature}) &&
          !reference.incomparable.contains(kernel.id.source))
        unknown.push_back(&kernel);
    return unknown;
  }

  std::optional<FormerUnit> formerUnitFor(const std::string &source) {
    return measured.contains(source) ? std::nullopt : former.unitFor(source);
  }

  /// Those that are deleted, and those that a kernel which seems new may have left.
  std::vector<FormerUnit> sourcesThatLostKernels() {
    const auto unknown =
        unknownBy([](const Kernel &kernel) -> StringRef { return kernel.id.source; });
    std::set<std::string> sources;
    for (const std::string &source : former.deleted())
      if (inputs.mayBeCuda(inputs.absolute(source)) &&
          (!unknown.empty() || inputs.covers(inputs.absolute(source))))
        sources.insert(source);
    // A kernel that spills must be found even if it was renamed as it moved.
    const bool anySpills =
        llvm::any_of(unknown, [](const Kernel *kernel) { return spills(*kernel); });
    const bool searches = !unknown.empty() && plan.selection.mode != SelectionMode::ChangedFiles;
    for (const std::string &path : searches ? former.differences() : Strings()) {
      const std::string source = inputs.relative(path);
      if (!inputs.mayBeCuda(path) || measured.contains(source) || !revision.mirror->tracks(source))
        continue;
      const std::string then = revision.read(path).value_or("");
      const std::string now = plan.snapshot.read(path).value_or("");
      if (StringRef(then).count("__global__") > StringRef(now).count("__global__") && anySpills)
        sources.insert(source);
      for (const Kernel *kernel : unknown)
        if (const std::string name = kernel->writtenName();
            StringRef(then).count(name) > StringRef(now).count(name))
          sources.insert(source);
    }
    std::vector<FormerUnit> units;
    for (const std::string &source : sources)
      if (auto unit = formerUnitFor(source))
        units.push_back(std::move(*unit));
    return units;
  }

  /// A header's kernel that spills and seems new may be known from a source that was not selected.
  void measureOtherIncluders() {
    constexpr size_t batch = 4;
    constexpr size_t mostTried = 32;
    const auto sought = [&] {
      auto unknown =
          unknownBy([](const Kernel &kernel) -> StringRef { return kernel.location.file; });
      llvm::erase_if(unknown, [](const Kernel *kernel) {
        return !spills(*kernel) || kernel->location.library ||
               kernel->location.file == kernel->id.source;
      });
      return unknown;
    };
    Strings headers;
    Strings names;
    for (const Kernel *kernel : sought()) {
      headers.push_back(inputs.absolute(kernel->location.file));
      names.push_back(kernel->writtenName());
    }
    if (headers.empty())
      return;
    std::set<std::tuple<bool, unsigned, std::string>> ranked;
    for (const Includer &includer : likelyIncluders(headers, plan.selection, {}, former.today))
      if (const std::string source = inputs.relative(includer.entry.file);
          (includer.depth || includer.byName) && !measured.contains(source)) {
        const std::string text = readIfPresent(includer.entry.file).value_or("");
        ranked.emplace(
            llvm::none_of(names, [&](StringRef name) { return StringRef(text).contains(name); }),
            includer.depth.value_or(0), source);
      }
    auto next = ranked.begin();
    for (size_t tried = 0; next != ranked.end() && tried < mostTried && !sought().empty();) {
      std::vector<FormerUnit> units;
      for (; next != ranked.end() && units.size() < batch; ++next, ++tried)
        if (auto unit = formerUnitFor(std::get<2>(*next));
            unit && revision.mirror->provide(inputs.absolute(unit->source), Mirror::Reach::Certain))
          units.push_back(std::move(*unit));
      measure(units);
    }
    if (next != ranked.end() && !sought().empty())
      reference.remarks.addNotice(formatted("'{0}' was looked for in only {1} of the sources that "
                                            "include its header; check the header to search all",
                                            sought().front()->id.shortLabel(), mostTried));
  }

  const Context &context;
  const Plan &plan;
  const Inputs &inputs;
  const Depth &depth;
  const Results &results;
  const Snapshot &revision;
  FormerUnits former;
  Reference reference;
  /// The revision's sources that have been dealt with, and their kernels.
  std::set<std::string> measured;
  std::vector<Kernel> kernels;
};

} // namespace

Reference measureRevision(const Context &context, const Plan &plan, const Depth &depth,
                          const Results &results, const Snapshot &revision,
                          const std::string &name) {
  const PhaseTimer timer("measuring " + name);
  return RevisionMeasurer(context, plan, depth, results, revision, name).run();
}

} // namespace cuspill
