#include "commands/MacroTrials.h"

#include "engine/Measure.h"
#include "project/NvccQuoting.h"
#include "support/Log.h"
#include "support/Parallel.h"

namespace cuspill {

namespace {

/// GCC applies what it passes on to the preprocessor last, so those flags win over nvcc's own -D.
Job withMacros(Job job, const Strings &macros) {
  for (const std::string &flag : macros)
    if (job.command.kind == Compiler::Nvcc)
      llvm::append_values(job.command.arguments, nvccHostFlag("-Xpreprocessor"),
                          nvccHostFlag(flag));
    else
      job.command.arguments.push_back(flag);
  return job;
}

} // namespace

std::set<KernelId> kernelsIndifferentToMacros(const Context &context, const Plan &plan,
                                              const Results &results, const Diff &diff) {
  struct Subject {
    const KernelId *id = nullptr;

    bool same = false;
  };
  std::map<std::pair<const Job *, Strings>, std::vector<Subject>> byTrial;
  for (const Kernel &kernel : results.kernels)
    for (const TargetFacts &facts : kernel.targets)
      if (const Comparison *comparison = diff.find(kernel.id, facts.target);
          comparison != nullptr && !comparison->formerMacros.empty() && facts.measured)
        byTrial[{plan.unitOf(kernel.id).jobFor(facts.target), comparison->formerMacros}].push_back(
            {&kernel.id});
  std::vector<std::pair<std::pair<const Job *, Strings>, std::vector<Subject>>> trials(
      byTrial.begin(), byTrial.end());

  forEachInParallel(trials.size(), context.settings.jobs, [&](size_t at) {
    auto &[trial, subjects] = trials[at];
    const std::string what = "cannot try the baseline's macros on " + describe(*trial.first);
    const auto now = valueOrLog(measureJob(*trial.first, context.cache), what);
    const auto then =
        valueOrLog(measureJob(withMacros(*trial.first, trial.second), context.cache), what);
    const auto usageIn = [](const MeasuredKernels &kernels, const std::string &signature) {
      const auto found = kernels.find(signature);
      return found == kernels.end() ? std::optional<ResourceUsage>()
                                    : std::optional<ResourceUsage>(found->second.measured);
    };
    for (Subject &subject : subjects)
      subject.same = now && then &&
                     usageIn(*now, subject.id->signature) == usageIn(*then, subject.id->signature);
  });

  std::set<KernelId> indifferent;
  std::set<KernelId> sensitive;
  for (const std::vector<Subject> &subjects : llvm::make_second_range(trials))
    for (const Subject &subject : subjects)
      (subject.same ? indifferent : sensitive).insert(*subject.id);
  std::erase_if(indifferent, [&](const KernelId &id) { return sensitive.contains(id); });
  return indifferent;
}

} // namespace cuspill
