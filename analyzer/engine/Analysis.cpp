#include "engine/Analysis.h"

#include "compile/CompileCache.h"
#include "engine/CrossCheck.h"
#include "engine/DeviceLink.h"
#include "engine/Durations.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "worker/Anchors.h"
#include "worker/EstimateCache.h"

#include <mutex>

namespace cuspill {
namespace {

/// A job and what has come of it. Its estimate and its measurement fill different members.
struct Work {
  const Unit *unit = nullptr;
  const Job *job = nullptr;
  TargetResult result;
  std::string estimateFailure;
  std::string measureFailure;
  /// Kept while it waits for a device link.
  std::optional<DeviceObject> object;
  std::string linkFailure;
};

std::vector<Work> workFor(llvm::ArrayRef<Unit> units) {
  std::vector<Work> all;
  for (const Unit &unit : units)
    for (const Job &job : unit.jobs)
      all.push_back({&unit, &job, {job.target, job.command.options.maxRegisters}});
  return all;
}

void measure(Work &work, const RunOptions &options, const Cache &cache) {
  auto cached = options.measure ? std::nullopt : cachedCompilation(*work.job, cache);
  if (!options.measure && !cached)
    return;
  auto compilation = cached ? std::move(*cached) : compile(*work.job, cache);
  auto object = compilation ? readObject(*compilation, work.job->command.options)
                            : Expected<DeviceObject>(compilation.takeError());
  if (!object) {
    work.measureFailure = llvm::toString(object.takeError());
    return;
  }
  work.result.measured = kernelsOf(*object);
  if (object->stage == Stage::BeforeLink)
    work.object = std::move(*object);
}

void estimate(Work &work, const RunOptions &options, const Cache &cache) {
  if (auto kernels = estimateJob(*work.job, options, cache))
    work.result.estimated = std::move(*kernels);
  else
    work.estimateFailure = llvm::toString(kernels.takeError());
}

void runAll(std::vector<Work> &all, bool estimating, const RunOptions &options,
            const Cache &cache) {
  std::vector<std::pair<Work *, bool>> steps; // true: measure
  for (Work &work : all)
    for (const bool measuring : {true, false})
      if (measuring ? options.measure || options.cachedMeasurements : estimating)
        steps.emplace_back(&work, measuring);
  // The longest first, as far as earlier runs tell, so that no core ends up working alone.
  const std::string timesKey = digest({"times", all.empty() ? "" : all.front().job->paths.root});
  Durations durations(cache.get(timesKey).value_or(""));
  std::ranges::stable_sort(steps, std::greater(), [&](const std::pair<Work *, bool> &step) {
    return std::pair(durations.of(step.first->unit->source), step.second);
  });

  std::mutex progress;
  size_t done = 0;
  forEachInParallel(steps.size(), options.jobs, [&](size_t at) {
    const auto [work, measuring] = steps[at];
    if (interrupted())
      return;
    const auto start = std::chrono::steady_clock::now();
    (measuring ? measure : estimate)(*work, options, cache);
    const std::scoped_lock lock(progress);
    durations.note(work->unit->source, std::chrono::steady_clock::now() - start);
    if (options.progress)
      options.progress(++done, steps.size(),
                       formatted("{0} {1} for {2}", measuring ? "measured" : "estimated",
                                 work->unit->source, work->job->target.label()));
  });
  if (durations.changed)
    cache.put(timesKey, durations.packed());
}

void linkAll(std::vector<Work> &all, llvm::function_ref<std::vector<Unit>()> otherUnits,
             const RunOptions &options, const Cache &cache) {
  const auto hasKernels = [](const Work &work) {
    return work.object && !work.object->log.kernels.empty();
  };
  std::vector<Unit> others;
  if (llvm::any_of(all, [&](const Work &work) {
        return hasKernels(work) && work.object && needsOtherFiles(*work.object);
      }))
    others = otherUnits();
  std::vector<Work> support = workFor(others);
  runAll(support, /*estimating=*/false, options, cache);

  forEachInParallel(all.size(), options.jobs, [&](size_t at) {
    Work &work = all[at];
    if (!work.object || !hasKernels(work))
      return;
    std::vector<Linkable> candidates;
    for (const Work &other : llvm::concat<Work>(all, support))
      if (other.object && other.job->target == work.job->target)
        candidates.push_back({other.job, &*other.object});
    if (auto link = deviceLink({work.job, &*work.object}, candidates))
      work.result.measured = kernelsOf(*work.object, &*link);
    else
      work.linkFailure = llvm::toString(link.takeError());
  });
}

/// One problem for all the targets that fail alike.
void reportFailures(llvm::ArrayRef<Work> unitsWork, std::string Work::*failure, Problem::Step step,
                    bool fatal, Project &project) {
  std::map<std::string, Strings> labels;
  for (const Work &work : unitsWork) {
    // Clang's complaint adds nothing where the real compiler has rejected the file.
    const bool redundant = step == Problem::Step::Estimate && !work.measureFailure.empty();
    if (!(work.*failure).empty() && !redundant)
      labels[work.*failure].push_back(work.job->target.label());
  }
  for (const auto &[message, targets] : labels) {
    const char *pattern =
        fatal ? "cannot be estimated on {0}, though it may still be measured: {1}"
              : "is measured on {0}, but has no estimate, so its causes are missing: {1}";
    if (step == Problem::Step::Measure)
      pattern = "cannot be measured on {0}: {1}";
    project.addProblem(unitsWork.front().unit->source, step,
                       formatted(pattern, listed(targets), message), fatal);
  }
}

void noteProvisionalFigures(const Work &work, Project &project) {
  const CompileCommand &command = work.job->command;
  if (!work.result.measured || work.result.measured->empty())
    return;
  if (command.options.debug)
    project.addNotice(formatted(
        "figures marked 'debug' are of unoptimised device code ({0}) and say nothing of a release "
        "build, so findings there are only estimated; check a release build{1}",
        command.kind == Compiler::Nvcc ? "-G" : "-O0",
        command.kind == Compiler::Nvcc ? ", or set 'remove-flags: -G' in .cuspill.yaml" : ""));
  else if (command.options.lto)
    project.addNotice("figures marked 'before-lto' are not final: with -dlto the linker compiles "
                      "the code again, and these are those of a separate compile without it");
  else if (!work.linkFailure.empty())
    project.addNotice(formatted("the -rdc figures of {0} are from before the device link and not "
                                "final, since the link cannot be reconstructed: {1}",
                                work.unit->source, work.linkFailure));
}

bool comesFrom(const Kernel &kernel, llvm::ArrayRef<std::string> headers) {
  const auto isNamed = [&](StringRef file) {
    return llvm::any_of(headers, [&](StringRef header) { return isWithin(file, header); });
  };
  return isNamed(kernel.location.file) ||
         llvm::any_of(kernel.targets, [&](const TargetFacts &facts) {
           return facts.measured &&
                  llvm::any_of(llvm::make_first_range(facts.measured->sourceLines), isNamed);
         });
}

std::vector<Kernel> kernelsOf(llvm::MutableArrayRef<Work> unitsWork, const RunOptions &options) {
  const Unit &unit = *unitsWork.front().unit;
  std::vector<TargetResult> results;
  for (Work &work : unitsWork)
    results.push_back(std::move(work.result));
  std::vector<Kernel> kernels = crossCheck(results);
  for (Kernel &kernel : kernels) {
    kernel.source = unit.source;
    if (!kernel.location.known()) // the build's own compile may have no line information
      kernel.location = {.file = unit.source, .line = 1};
    kernel.flags = unit.command().codeFlags;
  }
  // A header of constants has no code in any kernel, and may shape them all.
  const auto isFromHeader = [&](const Kernel &kernel) { return comesFrom(kernel, unit.headers); };
  if (!options.keepWholeUnits && llvm::any_of(kernels, isFromHeader))
    llvm::erase_if(kernels, std::not_fn(isFromHeader));
  return kernels;
}

} // namespace

Analysis analyse(llvm::ArrayRef<Unit> units, llvm::function_ref<std::vector<Unit>()> otherUnits,
                 const RunOptions &options, const Cache &cache, Project &project) {
  std::vector<Work> all = workFor(units);
  runAll(all, options.estimate, options, cache);
  linkAll(all, otherUnits, options, cache);

  Analysis analysis;
  std::set<std::string> failed;
  llvm::MutableArrayRef<Work> rest = all;
  for (const Unit &unit : units) {
    const auto unitsWork = rest.take_front(unit.jobs.size());
    rest = rest.drop_front(unit.jobs.size());
    reportFailures(unitsWork, &Work::measureFailure, Problem::Step::Measure, true, project);
    bool complete = llvm::all_of(unitsWork, [&](const Work &work) {
      return work.result.measured || (!options.measure && work.result.estimated);
    });
    reportFailures(unitsWork, &Work::estimateFailure, Problem::Step::Estimate,
                   !options.measure && !complete, project);
    for (const Work &work : unitsWork)
      noteProvisionalFigures(work, project);
    std::vector<Kernel> kernels = kernelsOf(unitsWork, options);
    if (options.estimate && cache.enabled())
      useAnchors(unit, kernels, options, cache);
    if (complete && kernels.empty() && llvm::is_contained(unit.headers, unit.source)) {
      project.addProblem(
          unit.source, Problem::Step::Input,
          "no .cu file includes it, and alone it instantiates no kernel; name a file "
          "that uses it, or the build with -p");
      complete = false;
    }
    (complete ? analysis.analysedSources : failed).insert(unit.source);
    std::ranges::move(kernels, std::back_inserter(analysis.kernels));
  }
  for (const std::string &source : failed)
    analysis.analysedSources.erase(source);
  return analysis;
}

} // namespace cuspill
