#include "commands/Check.h"

#include "baseline/BaselineFile.h"
#include "baseline/Compare.h"
#include "baseline/Records.h"
#include "checks/RunChecks.h"
#include "commands/Merge.h"
#include "commands/Reference.h"
#include "engine/RebaseToSnapshot.h"
#include "gpu/Occupancy.h"
#include "suggest/Suggest.h"

#include <llvm/Support/FileSystem.h>

#include <algorithm>

namespace cuspill {
namespace {

/// The steps that `check` and `baseline` share.
class Run {
public:
  Run(const RunOptions &options, Inputs read)
      : options(options), inputs(std::move(read)), project(inputs.root),
        cache(options.cacheFolder) {
    project.thresholds = options.thresholds;
    for (const Buffer &buffer : options.buffers)
      project.sources.replace(project.relative(buffer.path), buffer.text);
  }

  void select() {
    units = selectUnits(inputs, options, project);
    if (options.shards != 0)
      shard = keepShard(units, options);
  }

  void analyseSelection() {
    for (Unit &unit : units)
      if (!options.copy.empty())
        redirectIncludes(unit, inputs.workTree, options.copy);
    analysis = analyse(
        units, [&] { return otherRelocatableUnits(inputs, units, options); }, options, cache,
        project);
    for (Kernel &kernel : analysis.kernels) // a copy reaches generated headers through links
      kernel.location.file = relativeTo(kernel.location.file, inputs.workTree);
    llvm::erase_if(analysis.kernels, [&](const Kernel &kernel) {
      return project.excludes(kernel.source, kernel.location.file);
    });
    llvm::for_each(analysis.kernels, [&](Kernel &kernel) { applyConfiguration(kernel); });
    cache.prune();
  }

  template <class Value> std::optional<Value> orProblem(Expected<Value> value, StringRef file) {
    if (value)
      return std::move(*value);
    project.addProblem(file, Problem::Step::Baseline, llvm::toString(value.takeError()));
    return std::nullopt;
  }

  BaselineSummary compareWith(const Baseline &baseline, const std::set<std::string> &incomparable) {
    std::vector<Kernel> comparable;
    std::vector<Kernel> others;
    for (Kernel &kernel : analysis.kernels)
      (incomparable.contains(kernel.source) ? others : comparable).push_back(std::move(kernel));
    CompareResult result = compare(
        baseline, comparable,
        {.root = project.root(),
         .measuredSources = analysis.analysedSources,
         .selects =
             [&](const std::string &source) {
               return options.shard <= 1 && inputs.covers(project.absolute(source));
             },
         .policyFor = [&](const Kernel &k) { return project.configFor(k.source)->policyFor(k.id); },
         .coversAllTargets = !options.againstRevision.empty()});
    analysis.kernels = std::move(comparable);
    std::ranges::move(others, std::back_inserter(analysis.kernels));
    llvm::for_each(result.notices, [&](const std::string &notice) { project.addNotice(notice); });
    if (shard)
      shard->movedHere = std::move(result.movedHere);
    return {.name = project.relative(options.baselineFile) + options.againstRevision,
            .changes = std::move(result.changes),
            .isRevision = !options.againstRevision.empty()};
  }

  Report finish(Report report = {}) {
    report.root = project.root();
    report.sources = project.sources;
    report.files = analysis.analysedSources.size();
    report.kernels = std::move(analysis.kernels);
    report.problems.assign(project.problems.begin(), project.problems.end());
    report.notices = project.notices;
    if (shard) {
      shard->kernels = report.kernels;
      shard->findings = report.findings;
      report.shard = std::move(shard);
    }
    summarise(report, options.showKnown);
    return report;
  }

  const RunOptions &options;
  Inputs inputs;
  Project project;
  Cache cache;
  std::vector<Unit> units;
  Analysis analysis;
  std::optional<Shard> shard;

private:
  void applyConfiguration(Kernel &kernel) {
    const Config &config = *project.configFor(kernel.source);
    for (const unsigned threads : config.blockSizesFor(kernel.id))
      if (llvm::none_of(kernel.launches,
                        [&](const KernelLaunch &launch) { return launch.threads == threads; }))
        kernel.launches.push_back({.threads = threads, .sharedUnknown = true});
    if (config.policyFor(kernel.id).budget.occupancy &&
        knownLaunches(kernel, kernel.targets.front()).empty())
      project.addNotice(
          formatted("the occupancy budget of '{0}' is not checked, because no block size "
                    "is known; give it a 'block-size' in {1}",
                    unqualifiedName(kernel.id.name), configFileName));
  }
};

} // namespace

Report check(const RunOptions &given) {
  RunOptions options = given;
  Inputs inputs = readInputs(options);
  if (options.baselineFile.empty() && options.againstRevision.empty() &&
      (options.measure || options.cachedMeasurements)) {
    options.baselineFile = options.configuredBaseline ? inputs.configuredBaseline : "";
    options.againstRevision = options.baselineFile.empty() ? options.fallbackRevision : "";
  }
  const bool comparing = !options.baselineFile.empty() || !options.againstRevision.empty();
  options.keepWholeUnits |= comparing;
  options.detailed |= options.suggest.has_value();
  // Through a cache, a source that has not changed since the revision is compiled only once.
  const auto ownCache = options.cacheFolder.empty() && !options.againstRevision.empty()
                            ? llvm::expectedToOptional(ScratchFolder::create())
                            : std::nullopt;
  if (ownCache)
    options.cacheFolder = ownCache->path();

  // A baseline that cannot be had is found out before anything is compiled.
  Run run(options, std::move(inputs));
  run.select();
  if (run.units.empty() && options.onlyCuda)
    return run.finish();
  const auto stored = options.baselineFile.empty()
                          ? std::nullopt
                          : run.orProblem(readBaseline(options.baselineFile), options.baselineFile);
  const auto revision =
      options.againstRevision.empty()
          ? std::nullopt
          : run.orProblem(Revision::checkOut(run.inputs.workTree, options.againstRevision),
                          options.againstRevision);
  if (comparing && !stored && !revision)
    return run.finish();
  run.analyseSelection();

  Report report;
  if ((stored || revision) && !options.measure && !options.cachedMeasurements) {
    run.project.addNotice(
        "only measurements are compared with a baseline, and --estimate-only makes none");
  } else if (stored) {
    report.baseline = run.compareWith(*stored, {});
  } else if (revision) {
    const RevisionBaseline past = measureRevision(*revision, run.units, run.analysis.kernels,
                                                  run.inputs, options, run.cache, run.project);
    report.baseline = run.compareWith(past.baseline, past.incomparable);
    addChangedLines(*revision, run.analysis.kernels, run.project);
  }
  report.findings = findingsFor(run.analysis.kernels, run.project);
  if (options.detailed && options.measure && !options.suggest)
    liftCaps(run.units, run.analysis.kernels, options, run.cache);
  if (options.suggest)
    report.suggestions = suggestFor(run.units, run.analysis.kernels, report.findings, options,
                                    run.cache, run.project);
  return run.finish(std::move(report));
}

Report recordBaseline(const RunOptions &given, const std::string &file) {
  RunOptions options = given;
  options.keepWholeUnits = true;
  Run run(options, readInputs(options));
  const auto readStored = [&] {
    const bool updating = llvm::sys::fs::is_regular_file(file) &&
                          !llvm::expectedToOptional(readBytes(file)).value_or("unread").empty();
    return updating ? run.orProblem(readBaseline(file), file) : Baseline();
  };
  if (!readStored()) // before anything is compiled
    return run.finish();
  run.select();
  run.analyseSelection();
  if (pendingSignal() != 0 ||
      (run.analysis.analysedSources.empty() && !run.project.problems.empty()))
    return run.finish();

  // Another run may have recorded other sources meanwhile.
  const FolderLock lock(parentOf(resolvePath(file)));
  auto old = readStored();
  if (!old)
    return run.finish();
  llvm::erase_if(*old, [&](const UnitRecord &unit) {
    const std::string path = run.project.absolute(unit.source);
    return run.inputs.covers(path) && !exists(path);
  });
  const Baseline baseline =
      updated(*old, baselineOf(run.analysis.kernels), run.analysis.analysedSources);
  if (Error error = writeAtomically(file, printBaseline(baseline)))
    run.project.addProblem(file, Problem::Step::Baseline, llvm::toString(std::move(error)));
  return run.finish();
}

} // namespace cuspill
