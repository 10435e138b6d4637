#include "commands/FlagTrials.h"

#include "engine/Measure.h"
#include "project/NvccQuoting.h"
#include "support/Log.h"
#include "support/Parallel.h"

namespace cuspill {

namespace {

bool isMacro(StringRef flag) { return flag.starts_with("-D") || flag.starts_with("-U"); }

/// The job with its record's flags, or nothing if one of today's cannot be taken out.
std::optional<Job> withFormerFlags(Job job, const Strings &gone, const Strings &added) {
  Strings &arguments = job.command.arguments;
  const bool isNvcc = job.command.kind == Compiler::Nvcc;
  // GCC applies what it passes on to the preprocessor last, so those flags win over nvcc's own -D.
  const auto addMacroFlag = [&](const std::string &flag) {
    if (isNvcc)
      llvm::append_values(arguments, nvccHostFlag("-Xpreprocessor"), nvccHostFlag(flag));
    else
      arguments.push_back(flag);
  };
  for (const StringRef flag : llvm::concat<const std::string>(added, gone))
    if (isMacro(flag))
      addMacroFlag(
          "-U" + flag.drop_front(2).take_until([](char c) { return c == '=' || c == '('; }).str());
  for (const std::string &flag : added)
    if (!isMacro(flag) && std::erase(arguments, flag) == 0)
      return std::nullopt;
  for (const std::string &flag : gone)
    if (isMacro(flag))
      addMacroFlag(flag);
    else
      arguments.push_back(flag);
  return job;
}

} // namespace

std::set<KernelId> kernelsIndifferentToFlags(const Context &context, const Plan &plan,
                                             const Results &results, const Diff &diff) {
  struct Subject {
    const KernelId *id = nullptr;

    bool same = false;
  };
  using Trial = std::tuple<const Job *, Strings, Strings>;
  std::map<Trial, std::vector<Subject>> byTrial;
  for (const Kernel &kernel : results.kernels)
    for (const TargetFacts &facts : kernel.targets)
      if (const Comparison *comparison = diff.find(kernel.id, facts.target);
          comparison != nullptr && comparison->before && facts.measured &&
          comparison->before->figures != *facts.measured &&
          (!comparison->goneFlags.empty() || !comparison->addedFlags.empty()))
        byTrial[{plan.unitOf(kernel.id).jobFor(facts.target), comparison->goneFlags,
                 comparison->addedFlags}]
            .push_back({&kernel.id});
  std::vector<std::pair<Trial, std::vector<Subject>>> trials(byTrial.begin(), byTrial.end());

  forEachInParallel(trials.size(), context.settings.jobs, [&](size_t at) {
    auto &[trial, subjects] = trials[at];
    const auto &[job, gone, added] = trial;
    const auto former = withFormerFlags(*job, gone, added);
    const std::string what = "cannot try the baseline's flags on " + describe(*job);
    const auto now = valueOrLog(measureJob(*job, context.cache), what);
    const auto then = former ? valueOrLog(measureJob(*former, context.cache), what) : std::nullopt;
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
