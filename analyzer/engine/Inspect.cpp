#include "engine/Inspect.h"

#include "compile/Compile.h"
#include "engine/DescribeCode.h"
#include "engine/HostCalls.h"
#include "engine/ReadSass.h"
#include "model/KernelPattern.h"
#include "support/Archive.h"
#include "support/Parallel.h"

#include <llvm/ADT/MapVector.h>

namespace cuspill {
namespace {

/// What is to be done for one job.
struct Inspection {
  std::vector<InspectedTarget> traced;
  std::vector<InspectedTarget> all;
  std::string notice;
};

bool hasHostCall(const InspectedTarget &each) {
  return std::ranges::count(each.facts->measured->warnings, CompilerWarning::Kind::HostCall,
                            &CompilerWarning::kind) > 0;
}

void inspect(const Job &job, JobLeftover leftover, Inspection &work, const Context &context,
             const Depth &depth) {
  std::set<std::string> authorsFiles{job.paths.locate(job.command.file).file};
  for (const InspectedTarget &each : work.all)
    if (each.kernel->launcher.known())
      authorsFiles.insert(each.kernel->location.file);
  const OutlineIndex index(unpack<Outline>(leftover.outline).value_or(Outline()),
                           std::move(authorsFiles));
  attributeHostCalls(work.all, index);
  if (!work.traced.empty() && !leftover.code)
    leftover.code = findDeviceCode(job, context.cache, BuildRecords::Ignore);
  if (work.traced.empty() || !leftover.code || interrupted())
    return;
  Strings symbols;
  for (const InspectedTarget &each : work.traced)
    symbols.push_back(each.facts->measured->symbol);
  JobTraces traces = traceJob(context, job, std::move(*leftover.code), symbols, depth.compiles());
  work.notice = std::move(traces.notice);
  for (const auto &[kernel, facts] : work.traced)
    if (const auto trace = traces.kernels.find(facts->measured->symbol);
        trace != traces.kernels.end())
      facts->measured->sass = describeCode(trace->second, index, kernel->definition(), *facts,
                                           {job.command.options.fastMath, depth.listsSass});
}

} // namespace

std::vector<Kernel> inspected(std::vector<Kernel> kernels, Leftovers leftovers,
                              const Context &context, const Plan &plan, const Depth &depth,
                              Remarks &remarks) {
  llvm::MapVector<const Job *, Inspection> byJob;
  for (Kernel &kernel : kernels) {
    const bool wanted =
        depth.explains
            ? matchesKernel(*depth.explains, kernel)
            : depth.needsCauses && depth.needsCauses(kernel, plan.configs.policyFor(kernel));
    for (TargetFacts &facts : kernel.targets) {
      if (!facts.measured)
        continue;
      Inspection &work = byJob[plan.unitOf(kernel.id).jobFor(facts.target)];
      work.all.push_back({&kernel, &facts});
      if (depth.readsSass && facts.verdict() != nullptr &&
          (wanted || (!depth.explains && facts.spillBytes() > 0)))
        work.traced.push_back({&kernel, &facts});
    }
  }
  auto jobs = byJob.takeVector();
  llvm::erase_if(jobs, [](const auto &entry) {
    return entry.second.traced.empty() && llvm::none_of(entry.second.all, hasHostCall);
  });
  forEachInParallel(jobs.size(), context.settings.jobs, [&](size_t at) {
    auto &[job, work] = jobs[at];
    inspect(*job, std::move(leftovers.at(job)), work, context, depth);
  });
  for (const Inspection &work : llvm::make_second_range(jobs))
    if (!work.notice.empty())
      remarks.addNotice(work.notice);
  return kernels;
}

} // namespace cuspill
