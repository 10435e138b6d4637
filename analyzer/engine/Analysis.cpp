#include "engine/Analysis.h"

#include "engine/Inspect.h"
#include "engine/Measure.h"
#include "engine/RunTimeCode.h"
#include "engine/Scheduler.h"
#include "engine/SourceSketch.h"

#include "engine/ApplyConfig.h"
#include "engine/BinaryAnalysis.h"
#include "model/KernelLabels.h"
#include "model/KernelPattern.h"
#include "model/TemplateArguments.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <llvm/ADT/MapVector.h>

namespace cuspill {

namespace {

bool comesFrom(const Kernel &kernel, llvm::ArrayRef<std::string> headers) {
  const auto isNamed = [&](StringRef file) {
    return llvm::any_of(headers, [&](StringRef header) { return isWithin(file, header); });
  };
  return isNamed(kernel.location.file) || isNamed(kernel.definition().file) ||
         llvm::any_of(kernel.targets, [&](const TargetFacts &facts) {
           return facts.measured &&
                  llvm::any_of(llvm::make_first_range(facts.measured->sourceLines), isNamed);
         });
}

/// Whether an error in host code may have kept Clang from instantiating a kernel.
bool mayLackKernels(const TargetResult &result) {
  return !result.measured || result.measured->size() > result.estimated->size();
}

/// Turns the outcomes of one unit's jobs into kernels and remarks.
class UnitAnalysis {
public:
  UnitAnalysis(const Plan &plan, const Depth &depth, const Unit &unit, Results &results)
      : plan(plan), depth(depth), unit(unit), all(results) {}

  struct Result {
    std::vector<Kernel> kernels;
    /// Every job has a measurement, or an estimate if the run does not compile.
    bool complete = false;
  };

  Result run(std::vector<JobOutcome> outcomes) {
    bool complete = llvm::all_of(outcomes, [&](const JobOutcome &outcome) {
      return outcome.result.measured || (!depth.compiles() && outcome.result.estimated);
    });
    reportFailures(outcomes, complete);
    noteRunTimeCompiles(outcomes);
    std::vector<TargetResult> results;
    for (auto [job, outcome] : llvm::zip(unit.jobs, outcomes)) {
      noteProvisionalFigures(job.command, outcome);
      if (outcome.launchesArePartial)
        remarks.addNotice(
            formatted("not every launch in {0} is checked, since its host code has too many paths",
                      unit.source));
      noteUnassembled(outcome.unassembled);
      results.push_back(std::move(outcome.result));
    }

    std::vector<Kernel> kernels = inScope(labelled(identified(crossCheck(results, unit.source))));
    if (complete && kernels.empty() && llvm::is_contained(unit.headers, unit.source)) {
      remarks.addProblem(unit.source, Problem::Step::Input,
                         "no .cu file includes it, and alone it instantiates no kernel; name a "
                         "file that uses it, or the build with -p");
      complete = false;
    }
    return {configured(std::move(kernels), *unit.config, all), complete};
  }

private:
  /// The targets that fail with one message are one problem.
  void reportFailures(llvm::ArrayRef<JobOutcome> outcomes, bool complete) {
    std::map<std::string, Strings> unmeasured;
    std::map<std::string, Strings> unestimated;
    std::map<std::string, Strings> partial;
    for (const JobOutcome &outcome : outcomes) {
      // Clang's error adds nothing if the real compiler has rejected the file too.
      if (!outcome.measureFailure.empty())
        unmeasured[outcome.measureFailure].push_back(outcome.result.target.label());
      else if (!outcome.estimateFailure.empty() && !outcome.isOptixModule)
        unestimated[outcome.estimateFailure].push_back(outcome.result.target.label());
      else if (!outcome.parseErrors.empty() && mayLackKernels(outcome.result))
        partial[outcome.parseErrors].push_back(outcome.result.target.label());
    }
    for (const auto &[errors, targets] : partial)
      remarks.addProblem(unit.source, Problem::Step::Estimate,
                         formatted("may have kernels with no estimate on {0}, since Clang rejects "
                                   "code outside the ones that it found:{1}",
                                   listed(targets), errors),
                         /*fatal=*/false);
    for (const auto &[message, targets] : unmeasured)
      remarks.addProblem(unit.source, Problem::Step::Measure,
                         formatted("cannot be measured on {0}: {1}", listed(targets), message));
    const bool fatal = !depth.compiles() && !complete;
    const char *pattern =
        fatal ? "cannot be estimated on {0}, though it may still be measured: {1}"
              : "is measured on {0}, but has no estimate, so its causes are missing: {1}";
    for (const auto &[message, targets] : unestimated)
      remarks.addProblem(unit.source, Problem::Step::Estimate,
                         formatted(pattern, listed(targets), message), fatal);
  }

  void noteUnassembled(const Strings &symbols) {
    if (symbols.empty())
      return;
    remarks.addNotice(formatted(
        "{0}: '{1}'{2} could not be assembled, which leaves only the model's rougher estimate; "
        "--verbose says why",
        unit.source, unqualifiedName(KernelName::ofSymbol(symbols.front()).name),
        symbols.size() == 1
            ? ""
            : " and " + counted(static_cast<int64_t>(symbols.size()) - 1, "more kernel")));
  }

  /// Code that is compiled only when the program runs has no figures before that.
  void noteRunTimeCompiles(llvm::ArrayRef<JobOutcome> outcomes) {
    if (llvm::any_of(outcomes, std::mem_fn(&JobOutcome::isOptixModule)))
      remarks.addNotice(formatted("{0} is not checked, because it has OptiX programs, whose "
                                  "registers OptiX allocates when it links a pipeline",
                                  unit.source));
    if (const auto line = lineOfNvrtcCall(plan.snapshot.read(unit.entry.file).value_or("")))
      remarks.addNotice(formatted(
          "{0}:{1} compiles kernels with NVRTC at run time, and those are "
          "not checked; to check them, save what nvrtcGetCUBIN returns to a file and name that",
          unit.source, *line));
  }

  void noteProvisionalFigures(const CompileCommand &command, const JobOutcome &outcome) {
    if (!outcome.result.measured || outcome.result.measured->empty())
      return;
    if (command.options.debug)
      remarks.addNotice(formatted(
          "figures marked 'debug' are of unoptimised device code ({0}) and say nothing of a "
          "release "
          "build, so findings there are only estimated; check a release build{1}",
          command.kind == Compiler::Nvcc ? "-G" : "-O0",
          command.kind == Compiler::Nvcc ? ", or set 'remove-flags: -G' in .cuspill.yaml" : ""));
    else if (command.options.lto)
      remarks.addNotice("figures marked 'before-lto' are not final: with -dlto the linker compiles "
                        "the code again, and these are those of a separate compile without it");
    else if (!outcome.linkFailure.empty())
      remarks.addNotice(formatted("the -rdc figures of {0} are from before the device link and not "
                                  "final, since the link cannot be reconstructed: {1}",
                                  unit.source, outcome.linkFailure));
  }

  std::vector<Kernel> identified(std::vector<Kernel> kernels) const {
    for (auto [index, kernel] : llvm::enumerate(kernels)) {
      kernel.id.source = unit.source;
      kernel.id.unit = unit.ordinal;
      kernel.id.index = index;
      kernel.flags = unit.command().codeFlags;
      if (unit.buildFlags != kernel.flags)
        kernel.buildFlags = unit.buildFlags;
      if (!kernel.location.known()) // The build's own compile may have no line information.
        kernel.location = {.file = unit.source, .line = 1};
    }
    return kernels;
  }

  /// Moves each kernel to the callable that it runs, and names it after that.
  std::vector<Kernel> labelled(std::vector<Kernel> kernels) const {
    std::vector<LabelSource> sources;
    for (Kernel &kernel : kernels) {
      Callable &callable = kernel.origin.callable;
      // `exclude` tells whose code is whose better than anything else.
      const bool foreign = isExcluded(kernel.location);
      if (callable.known() && (isExcluded(callable.location) || (callable.incidental && !foreign)))
        callable = {};
      if (!callable.known() && foreign && !kernel.isEstimated())
        callable = firstLineOfProject(kernel);
      if (callable.known())
        kernel.launcher = std::exchange(kernel.location, callable.location);
      sources.push_back({kernel.id.name, &kernel.origin});
    }
    for (auto [kernel, label] : llvm::zip(kernels, labelsOf(sources)))
      kernel.id.label = label;
    return kernels;
  }

  /// The PTX does not show every kind of callable, and an excluded kernel must not take one with
  /// it.
  Callable firstLineOfProject(const Kernel &kernel) const {
    Callable found;
    if (StringRef(kernel.id.name).ends_with(">") && kernel.targets.front().measured)
      for (const auto &[file, lines] : kernel.targets.front().measured->sourceLines)
        if (!file.starts_with('/') && !isExcluded({file}) &&
            (!found.known() || file == unit.source))
          found = {.location = {file, lines.front()},
                   .functor = withoutScope(withPlainLambdas(kernel.id.name))};
    return found;
  }

  bool isExcluded(const Location &location) const {
    return unit.config->excludes(plan.inputs.absolute(location.file));
  }

  /// A header of constants has no code in any kernel but may shape them all, so then all are kept.
  std::vector<Kernel> inScope(std::vector<Kernel> kernels) const {
    const auto isFromHeader = [&](const Kernel &kernel) { return comesFrom(kernel, unit.headers); };
    if (plan.scope == KernelScope::SelectedFiles && llvm::any_of(kernels, isFromHeader))
      llvm::erase_if(kernels, std::not_fn(isFromHeader));
    return kernels;
  }

  const Plan &plan;
  const Depth &depth;
  const Unit &unit;
  Results &all;
  Remarks &remarks = all.remarks;
};

std::vector<Kernel> withUncappedRegisters(std::vector<Kernel> kernels, StringRef pattern,
                                          const Context &context, const Plan &plan) {
  const PhaseTimer timer("lifting register caps");
  llvm::MapVector<const Job *, std::map<std::string, Measurement *>> capped;
  for (Kernel &kernel : kernels)
    for (TargetFacts &facts : kernel.targets)
      if (facts.verdict() && facts.cap.origin != RegisterCap::Origin::Architecture &&
          matchesKernel(pattern, kernel))
        capped[plan.unitOf(kernel.id).jobFor(facts.target)][kernel.id.signature] = &*facts.measured;
  const auto work = capped.takeVector();
  forEachInParallel(work.size(), context.settings.jobs, [&](size_t at) {
    const auto &[job, measurements] = work[at];
    const auto signatures = llvm::make_first_range(measurements);
    // ptxas refuses some kernels without their bounds, such as those that use setmaxnreg.
    if (const auto lifted = valueOrLog(
            measureUnderCap(*job, {signatures.begin(), signatures.end()}, 0, context.cache),
            "cannot lift the caps of " + describe(*job)))
      for (const auto &[signature, usage] : *lifted)
        measurements.at(signature)->uncappedRegisters = usage.registers;
  });
  return kernels;
}

Results analyzeSources(const Context &context, const Plan &plan, const Depth &depth) {

  Results results{.root = plan.inputs.root,
                  .sources = Sources(plan.inputs.root),
                  .remarks = plan.remarks,
                  .omissions = plan.omissions};
  for (const Buffer &buffer : plan.snapshot.buffers)
    results.sources.replace(plan.inputs.relative(buffer.path), buffer.text);
  const std::string mirror = plan.snapshot.mirror ? plan.snapshot.mirror->prefix() : "";
  for (const std::string &file : plan.selection.unstaged)
    if (auto staged = readIfPresent(mirror + file))
      results.sources.replace(plan.inputs.relative(file), std::move(*staged));
  if (plan.units.empty())
    return results;

  auto outcomes = runJobs(context, plan, depth);
  std::set<std::string> incomplete;
  Leftovers leftovers;
  for (auto [unit, unitsOutcomes] : llvm::zip(plan.units, outcomes)) {
    for (auto [job, outcome] : llvm::zip(unit.jobs, unitsOutcomes)) {
      leftovers[&job] = std::move(outcome.leftover);
      results.provisional |= outcome.provisional;
    }
    auto [kernels, complete] =
        UnitAnalysis(plan, depth, unit, results).run(std::move(unitsOutcomes));
    (complete ? results.analysedSources : incomplete).insert(unit.source);
    std::ranges::move(kernels, std::back_inserter(results.kernels));
  }
  for (const std::string &source : incomplete) {
    results.analysedSources.erase(source);
    results.omissions.insert({Omission::Reason::FailsNow, source});
  }
  if (plan.records())
    results.kernels = withWording(std::move(results.kernels), Sources(mirror + plan.inputs.root));
  results.kernels = inspected(std::move(results.kernels), std::move(leftovers), context, plan,
                              depth, results.remarks);
  if (depth.liftCapsOf && depth.compiles())
    results.kernels =
        withUncappedRegisters(std::move(results.kernels), *depth.liftCapsOf, context, plan);
  context.cache.prune();
  return results;
}

} // namespace

Results analyze(const Context &context, const Plan &plan, const Depth &depth) {
  const PhaseTimer timer("analysis");
  return withBinaries(analyzeSources(context, plan, depth), context, plan, depth);
}

} // namespace cuspill
