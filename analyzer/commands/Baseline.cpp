#include "commands/Commands.h"

#include "baseline/BaselineFile.h"
#include "baseline/Records.h"
#include "commands/MakeReport.h"
#include "commands/OpenBaseline.h"
#include "engine/Analysis.h"
#include "report/Text.h"

#include <llvm/Support/FileSystem.h>

namespace cuspill {

namespace {

/// A file that is missing or empty is a baseline with no records.
Expected<Baseline> readStored(const std::string &file) {
  const bool updating = llvm::sys::fs::is_regular_file(file) && readIfPresent(file) != "";
  return updating ? readBaseline(file) : Baseline();
}

Error update(const std::string &file, const Plan &plan, const Results &results) {
  // The file is read again under the lock, since another run may have recorded other sources.
  const FolderLock lock(parentOf(resolvePath(file)));
  auto old = readStored(file);
  if (!old)
    return old.takeError();
  MeasuredTargets measured;
  std::set<Target> all;
  for (const Unit &unit : plan.units)
    for (const Job &job : unit.jobs)
      if (all.insert(job.target); results.analysedSources.contains(unit.source))
        measured[unit.source].insert(job.target);
  // A binary has all its targets, unless --arch has chosen some.
  for (const BinaryContents &binary : results.binaries)
    if (results.analysedSources.contains(binary.file) && plan.selection.overrides.archs.empty())
      llvm::erase_if(*old, [&](const UnitRecord &unit) { return unit.source == binary.file; });
  for (const Kernel &kernel : results.kernels)
    for (const TargetFacts &facts : kernel.targets)
      if (facts.measured && facts.measured->fromBinary &&
          results.analysedSources.contains(kernel.id.source)) {
        measured[kernel.id.source].insert(facts.target);
        all.insert(facts.target);
      }
  // A source that is gone may have been renamed, so its figures for other targets still serve.
  for (const std::string &source : deletedSourcesOf(*old, plan))
    if (plan.inputs.covers(plan.inputs.absolute(source)))
      measured[source] = all;
  if (all.empty())
    llvm::erase_if(*old, [&](const UnitRecord &unit) { return measured.contains(unit.source); });
  return writeAtomically(
      file, printBaseline(updated(std::move(*old), baselineOf(results.kernels), measured)));
}

Report record(const Context &context, const CheckRequest &request, const std::string &file) {
  Selection selection = request.selection;
  selection.scope = KernelScope::WholeSources;
  selection.baseline = {};
  selection.followDeviceLinks = true;
  Plan plan = select(context, selection);
  Error error = readStored(file).takeError();
  if (error) { // Nothing is compiled for a file that cannot be updated.
    plan.units.clear();
    plan.binaries.clear();
  }
  Results results = analyze(context, plan, request.depth);
  const bool nothingMeasured = results.analysedSources.empty() && !results.remarks.problems.empty();
  if (!error && !nothingMeasured && pendingSignal() == 0)
    error = update(file, plan, results);
  if (error)
    results.remarks.addProblem(file, Problem::Step::Baseline, llvm::toString(std::move(error)));
  return summarize(joinStages(std::move(results), {}, {}, std::nullopt), /*showKnown=*/true);
}

} // namespace

ExitStatus runBaseline(const Context &context, const Invocation &invocation) {
  const std::string &file = invocation.output.main.file;
  const Report report = record(context, invocation.request, file);
  if (pendingSignal() != 0)
    return Trouble;
  warnIfUncached(context, report);
  printRemarks(report, llvm::errs());
  if (report.files > 0 &&
      std::ranges::count(report.problems, Problem::Step::Baseline, &Problem::step) == 0)
    llvm::errs() << printable(formatted("cuspill: recorded {0} of {1} in {2}\n",
                                        counted(report.kernels.size(), "kernel"),
                                        counted(report.files, "file"), file));
  return statusOf(report, Level::Off);
}

} // namespace cuspill
