#include "engine/Scheduler.h"

#include "binary/PtxSummary.h"
#include "compile/Compile.h"
#include "engine/AssembledEstimate.h"
#include "engine/DeviceLink.h"
#include "engine/Durations.h"
#include "engine/RunTimeCode.h"
#include "project/FindNvdisasm.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <deque>
#include <mutex>

namespace cuspill {

namespace {

/// A job in progress. Its estimate and its measurement fill different members, so they can run at
/// the same time.
struct Work {
  const Unit *unit = nullptr;
  const Job *job = nullptr;
  JobOutcome outcome;
  /// Kept while it waits for a device link.
  std::optional<DeviceObject> object;
  std::map<std::string, CodeSummary> summaries;

  void setMeasured(std::vector<MeasuredKernel> kernels) {
    for (MeasuredKernel &kernel : kernels)
      kernel.measurement.code = summaries[kernel.symbol];
    outcome.result.measured = std::move(kernels);
  }
  bool needsLink() const { return object && !object->log.kernels.empty(); }
};

enum class Step : uint8_t {
  Estimate,
  Measure,
  /// One after the other, since a measurement from the cache would make assembling needless.
  Both,
};

std::vector<Work> workFor(llvm::ArrayRef<Unit> units) {
  std::vector<Work> all;
  for (const Unit &unit : units)
    for (const Job &job : unit.jobs)
      all.push_back(
          {&unit,
           &job,
           {.result = {job.target, job.command.options.maxRegisters, job.command.options.ptxas}}});
  return all;
}

class Scheduler {
public:
  Scheduler(const Context &context, const Plan &plan, const Depth &depth)
      : context(context), plan(plan), depth(depth) {}

  std::vector<Work> run() const {
    std::vector<Work> all = workFor(plan.units);
    runSteps(all, depth.estimating);
    link(all);
    for (Work &work : all)
      if (!depth.compiles() && !work.outcome.result.measured && looksLikeOptix(work)) {
        work.outcome.isOptixModule = true;
        work.outcome.result.estimated.emplace();
      }
    return all;
  }

private:
  /// Without a compile only the names tell. A callable program is no kernel.
  bool looksLikeOptix(const Work &work) const {
    const auto &kernels = work.outcome.result.estimated;
    if (!kernels || kernels->empty())
      return namesOptixProgram(plan.snapshot.read(work.unit->entry.file).value_or(""));
    return llvm::any_of(
        *kernels, [](const EstimatedKernel &kernel) { return isOptixProgram(kernel.symbol); });
  }

  void measure(Work &work) const {
    const auto records = depth.detail == EstimateDetail::Profile || depth.explains
                             ? BuildRecords::Ignore
                             : BuildRecords::Use;
    auto known =
        depth.compiles() ? std::nullopt : findDeviceCode(*work.job, context.cache, records);
    if (!depth.compiles() && !known)
      return;
    auto code = known ? std::move(*known) : compile(*work.job, context.cache, records);
    if (code && isOptixModule(code->ptx)) {
      work.outcome.isOptixModule = true;
      work.setMeasured({});
      return;
    }
    auto object = code ? readObject(*code) : Expected<DeviceObject>(code.takeError());
    if (!object) {
      work.outcome.measureFailure = llvm::toString(object.takeError());
      vlog("cannot measure {0}: {1}", describe(*work.job), work.outcome.measureFailure);
      return;
    }
    if (plan.records())
      work.summaries = summariseKernels(code->ptx);
    work.setMeasured(kernelsOf(*object));
    if (depth.explains || !context.cache.enabled() ||
        llvm::any_of(*work.outcome.result.measured, [](const MeasuredKernel &kernel) {
          return kernel.measurement.spillStoreBytes > 0;
        }))
      work.outcome.leftover.code = std::move(*code);
    if (object->stage == Stage::BeforeLink)
      work.object = std::move(*object);
  }

  EstimateDetail detailFor(const Job &job) const {
    if (!depth.explains || depth.detail == EstimateDetail::Profile)
      return depth.detail;
    const bool hasSass = depth.compiles() && job.stage() != Stage::Debug &&
                         !findNvdisasm(job.toolchain, context.settings.installation).empty();
    return hasSass ? depth.detail : EstimateDetail::Profile;
  }

  /// A compile gives the figures itself, unless it is of a debug build.
  bool mayAssemble(const Job &job) const {
    return depth.estimating == Estimating::AlwaysAssembled ||
           (depth.estimating == Estimating::Assembled &&
            (!depth.compiles() || job.stage() == Stage::Debug));
  }

  /// If the job may be assembled, its measurement must be done.
  Expected<FileEstimate> estimateFile(Work &work) const {
    const Job &job = *work.job;
    const EstimateOptions options{detailFor(job), depth.pace};
    if (!mayAssemble(job) || (work.outcome.result.measured && job.stage() != Stage::Debug &&
                              depth.estimating != Estimating::AlwaysAssembled))
      return estimateJob(job, options, plan.snapshot.buffers, context.cache, context.workers);
    auto assembled = estimateAssembled(context, job, options, plan.snapshot.buffers);
    if (!assembled)
      return assembled.takeError();
    work.outcome.unassembled = std::move(assembled->rejected);
    work.outcome.provisional = assembled->unfinished;
    return std::move(assembled->file);
  }

  void estimate(Work &work) const {
    auto file = estimateFile(work);
    if (!file) {
      work.outcome.estimateFailure =
          work.job->paths.withoutMirror(llvm::toString(file.takeError()));
      vlog("cannot estimate {0}: {1}", describe(*work.job), work.outcome.estimateFailure);
      return;
    }
    work.outcome.provisional |= file->partial;
    work.outcome.result.estimated = std::move(file->kernels);
    work.outcome.parseErrors = work.job->paths.withoutMirror(file->errors);
    work.outcome.launchesArePartial = file->launchesArePartial;
    work.outcome.leftover.outline = std::move(file->outline);
  }

  void runSteps(std::vector<Work> &all, Estimating estimating) const {
    std::vector<std::pair<Work *, Step>> steps;
    for (Work &work : all) {
      const bool both = depth.measuring != Measuring::None && estimating != Estimating::None &&
                        mayAssemble(*work.job);
      if (depth.measuring != Measuring::None)
        steps.emplace_back(&work, both ? Step::Both : Step::Measure);
      if (estimating != Estimating::None && !both)
        steps.emplace_back(&work, Step::Estimate);
    }
    // The steps that took longest in earlier runs start first, so that no core ends up alone.
    const std::string timesKey = digest({"times", plan.inputs.root});
    Durations durations(context.cache.get(timesKey).value_or(""));
    std::ranges::stable_sort(steps, std::greater(), [&](const std::pair<Work *, Step> &step) {
      return std::pair(durations.of(step.first->unit->source), step.second);
    });

    std::mutex mutex;
    size_t done = 0;
    forEachInParallel(steps.size(), context.settings.jobs, [&](size_t at) {
      const auto [work, step] = steps[at];
      if (interrupted())
        return;
      const auto start = std::chrono::steady_clock::now();
      if (step != Step::Estimate)
        measure(*work);
      if (step != Step::Measure)
        estimate(*work);
      const std::scoped_lock lock(mutex);
      durations.note(work->unit->source, std::chrono::steady_clock::now() - start);
      context.progress.update(++done, steps.size(),
                              formatted("{0} {1} for {2}",
                                        step == Step::Measure ? "measured" : "estimated",
                                        work->unit->source, work->job->target.label()));
    });
    context.progress.clear();
    if (durations.changed)
      context.cache.put(timesKey, durations.packed());
  }

  /// The files that the links need, beside the selected ones.
  struct Suppliers {
    /// The works point into these.
    std::deque<std::vector<Unit>> units;
    std::vector<Work> works;
    std::set<std::pair<std::string, Strings>> taken;
  };

  /// Compiles the units that the filter accepts, unless they have been compiled already.
  void addSuppliers(Suppliers &suppliers, UnitFilter wanted) const {
    suppliers.units.push_back(plan.linkCandidates(plan, [&](const Unit &unit) {
      return wanted(unit) && suppliers.taken.emplace(unit.entry.file, unit.entry.arguments).second;
    }));
    std::vector<Work> works = workFor(suppliers.units.back());
    runSteps(works, Estimating::None);
    std::ranges::move(works, std::back_inserter(suppliers.works));
  }

  /// A build may have hundreds of relocatable sources, so those whose text has the name of a needed
  /// symbol are compiled first. The others are compiled only if a symbol is still missing then.
  Suppliers suppliersFor(std::vector<Work> &all) const {
    Suppliers suppliers;
    std::set<std::string> needed;
    std::set<std::string> identifiers;
    std::set<std::string> pointerTargets;
    const auto supplies = [](const Work &work, const std::string &symbol) {
      return work.object && work.object->module.exports.contains(symbol);
    };
    const auto addNeedsOf = [&](const Work &work) {
      needed.merge(importsOf(*work.object));
      if (callsIndirectly(work.object->module))
        for (const Work &subject : all)
          pointerTargets.insert(buildTargetOf(subject.job->command));
    };
    for (const Work &work : all)
      if (work.needsLink())
        addNeedsOf(work);
    while (!needed.empty() || !pointerTargets.empty()) {
      const auto before = std::pair(needed.size(), pointerTargets.size());
      for (const std::string &symbol : needed)
        identifiers.insert(identifierOf(symbol));
      addSuppliers(suppliers, [&](const Unit &unit) {
        const std::string text = plan.snapshot.read(unit.entry.file).value_or("");
        return pointerTargets.contains(buildTargetOf(unit.command())) ||
               llvm::any_of(identifiers,
                            [&](StringRef name) { return mentionsIdentifier(text, name); });
      });
      const auto known = llvm::concat<Work>(all, suppliers.works);
      if (llvm::any_of(needed, [&](const std::string &symbol) {
            return llvm::none_of(known, [&](const Work &work) { return supplies(work, symbol); });
          })) {
        addSuppliers(suppliers, [](const Unit &) { return true; });
        break;
      }
      for (const Work &work : known)
        if (work.object && (pointerTargets.contains(buildTargetOf(work.job->command)) ||
                            llvm::any_of(needed, [&](const std::string &symbol) {
                              return supplies(work, symbol);
                            })))
          addNeedsOf(work);
      if (before == std::pair(needed.size(), pointerTargets.size()))
        break;
    }
    return suppliers;
  }

  void link(std::vector<Work> &all) const {
    if (llvm::none_of(all, std::mem_fn(&Work::needsLink)))
      return;
    const PhaseTimer timer("device linking");
    Suppliers suppliers = suppliersFor(all);
    forEachInParallel(all.size(), context.settings.jobs, [&](size_t at) {
      Work &work = all[at];
      if (!work.needsLink())
        return;
      std::vector<Linkable> candidates;
      for (const Work &other : llvm::concat<Work>(all, suppliers.works))
        if (other.object && other.job->target == work.job->target)
          candidates.push_back({other.job, &*other.object});
      if (auto link = deviceLink({work.job, &*work.object}, candidates))
        work.setMeasured(kernelsOf(*work.object, &*link));
      else
        work.outcome.linkFailure = llvm::toString(link.takeError());
    });
  }

  const Context &context;
  const Plan &plan;
  const Depth &depth;
};

} // namespace

std::vector<std::vector<JobOutcome>> runJobs(const Context &context, const Plan &plan,
                                             const Depth &depth) {
  std::vector<std::vector<JobOutcome>> outcomes(plan.units.size());
  for (Work &work : Scheduler(context, plan, depth).run())
    outcomes[work.unit - plan.units.data()].push_back(std::move(work.outcome));
  return outcomes;
}

} // namespace cuspill
