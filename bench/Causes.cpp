#include "bench/Causes.h"

#include "checks/Outcomes.h"
#include "suggest/Trial.h"
#include "support/Log.h"
#include "support/Parallel.h"

namespace cuspill::bench {
namespace {

/// The heaviest cause, if it is large enough for a finding to report it.
std::optional<Cause> blamedIn(const TargetFacts &facts) {
  for (const LocalVariable &variable : facts.inMemory)
    if (!variable.location.library && variable.reason == MemoryReason::PassedToCall)
      return Cause{CauseKind::OutOfLineCall, variable.forcedAt};
  const std::vector<Cause> causes = facts.peakCauses()->causes;
  if (causes.empty() || causes.front().location.library ||
      !isMaterial(causes.front(), facts, Policy{}))
    return std::nullopt;
  return causes.front();
}

std::optional<Rewrite> removalOf(const Cause &cause, const Estimate &estimate) {
  using Kind = Rewrite::Kind;
  const auto find = [&](Kind kind, bool here) -> std::optional<Rewrite> {
    for (const Rewrite &rewrite : estimate.profile.rewrites.inCode)
      if (rewrite.kind == kind && (!here || rewrite.about.sameLine(cause.location)))
        return rewrite;
    return std::nullopt;
  };
  switch (cause.kind) {
  case CauseKind::LocalArray: // which then holds no register; a local one would, though volatile
    return Rewrite{.fix = {.edits = {{cause.location, 0, "static volatile "}}}};
  case CauseKind::UnrolledLoop:
    return find(Kind::NoUnroll, true);
  case CauseKind::OutOfLineCall:
    return find(Kind::Inline, true);
  case CauseKind::WideIndex:
    return find(Kind::NarrowIndices, false);
  case CauseKind::PreciseMath:
    break;
  }
  if (cause.accidentalDouble)
    return find(Kind::FloatLiterals, false);
  const bool single = cause.subject == "division" || cause.subject.ends_with('f');
  return single ? std::optional(Rewrite{.flags = {"--use_fast_math"}}) : std::nullopt;
}

/// Absent if the change cannot be tried.
std::optional<bool> lowers(const Rewrite &rewrite, const Kernel &kernel, const Job &job,
                           const Context &context) {
  const Unit unit{.jobs = {job}, .config = std::make_shared<Config>()};
  const auto source = valueOrLog(TrialSource::read(context, unit), "cannot try a change");
  const auto after = source && source->accepts(rewrite)
                         ? valueOrLog(source->measure(rewrite, 0), "a trial failed")
                         : std::nullopt;
  if (!after || !after->contains(kernel.id.signature))
    return std::nullopt;
  const Measurement &was = *kernel.targets.front().measured;
  const Measurement &is = *after->at(kernel.id.signature).measured;
  return is.registers < was.registers || is.spillStoreBytes < was.spillStoreBytes ||
         is.stackBytes < was.stackBytes;
}

} // namespace

void CauseTrials::add(const Analysed &project, const Context &context) {
  constexpr unsigned mostOfAKind = 30;
  std::vector<std::tuple<const Kernel *, CauseKind, Rewrite>> trials;
  std::array<unsigned, causeKindNames.size()> taken{};
  for (const Kernel &kernel : project.kernels) {
    const auto cause = blamedIn(kernel.targets.front());
    if (!cause || taken.at(static_cast<size_t>(cause->kind)) == mostOfAKind)
      continue;
    const auto removal = removalOf(*cause, *kernel.targets.front().estimate);
    if (removal)
      trials.emplace_back(&kernel, cause->kind, *removal);
    ++(removal ? taken.at(static_cast<size_t>(cause->kind))
               : counts.at(static_cast<size_t>(cause->kind)).skipped);
  }
  std::vector<std::optional<bool>> results(trials.size());
  forEachInParallel(trials.size(), context.settings.jobs, [&](size_t at) {
    const auto &[kernel, kind, rewrite] = trials[at];
    results[at] =
        lowers(rewrite, *kernel, project.jobOf(*kernel, kernel->targets.front().target), context);
  });
  for (const auto [trial, lowered] : llvm::zip(trials, results)) {
    const auto &[kernel, kind, rewrite] = trial;
    Count &count = counts.at(static_cast<size_t>(kind));
    ++(lowered ? count.tried : count.skipped);
    count.lowered += lowered.value_or(false) ? 1 : 0;
    if (lowered == false)
      llvm::errs() << printable(formatted("no lower without its {0}: {1}\n",
                                          causeKindNames.at(static_cast<size_t>(kind)),
                                          definitionOf(*kernel)));
  }
}

std::string CauseTrials::table() const {
  std::string text =
      "| First cause | Removed | Lowered | Share | Not removable |\n|---|---|---|---|---|\n";
  for (const auto [name, count] : llvm::zip(causeKindNames, counts))
    text += formatted("| {0} | {1} | {2} | {3} | {4} |\n", name, count.tried, count.lowered,
                      count.tried == 0 ? "-" : formatted("{0}%", 100 * count.lowered / count.tried),
                      count.skipped);
  return text;
}

} // namespace cuspill::bench
