#include "commands/TimeSuggestions.h"

#include "timing/TimeChanges.h"

namespace cuspill {
namespace {

TimedChange changeOf(const Suggestion &suggestion) {
  const KernelId &subject = suggestion.outcomes.front().kernel;
  TimedChange change{suggestion.rewrite.fix.title, suggestion.patch, suggestion.rewrite.flags,
                     subject.source};
  for (const auto &[before, signatureAfter] : suggestion.changed)
    change.kernels.push_back({before.name, before.signature, signatureAfter});
  if (change.kernels.empty())
    change.kernels.push_back({subject.name, subject.signature});
  for (const Outcome &outcome : suggestion.outcomes)
    change.registers.emplace_back(outcome.before.figures.registers,
                                  outcome.after.figures.registers);
  return change;
}

std::string failureKeyOf(const Suggestion &suggestion, const Report &report) {
  return digest({"failed when timed", report.root, identityOf(suggestion)});
}

} // namespace

std::string identityOf(const Suggestion &suggestion) {
  Strings parts{suggestion.rewrite.fix.title, suggestion.patch};
  llvm::append_range(parts, llvm::make_second_range(suggestion.digests));
  return digest(parts);
}

Error timeSuggestions(const Context &context, const std::string &command, Report &report) {
  std::vector<TimedChange> changes;
  llvm::transform(*report.suggestions, std::back_inserter(changes), changeOf);
  liftMemoryLimit();
  auto timings = timeChanges(changes, report.root,
                             {.arguments = {"/bin/sh", "-c", command},
                              .folder = currentFolder(),
                              .timeLimit = context.settings.timeLimit},
                             context.progress);
  if (!timings)
    return timings.takeError();
  for (auto [suggestion, timing] : llvm::zip_equal(*report.suggestions, *timings)) {
    if (timing.verdict)
      context.cache.put(failureKeyOf(suggestion, report),
                        timing.verdict == Timing::Verdict::Failed ? timing.remark : "");
    else
      report.notices.push_back(
          formatted("'{0}' is {1}", suggestion.rewrite.fix.title, timing.summary()));
    suggestion.timing = std::move(timing);
  }
  return Error::success();
}

void recallFailures(const Cache &cache, Report &report) {
  for (Suggestion &suggestion : *report.suggestions)
    if (const std::string remark = cache.get(failureKeyOf(suggestion, report)).value_or("");
        !remark.empty())
      suggestion.timing = {.verdict = Timing::Verdict::Failed,
                           .remark = "in the last run of --time, " + remark};
}

} // namespace cuspill
