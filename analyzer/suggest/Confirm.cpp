#include "suggest/Confirm.h"

#include "baseline/Compare.h"
#include "baseline/Records.h"
#include "checks/RunChecks.h"
#include "engine/Analysis.h"
#include "suggest/Candidates.h"
#include "suggest/Outcomes.h"
#include "suggest/Patch.h"
#include "suggest/Score.h"
#include "suggest/WholeBuild.h"
#include "support/Archive.h"
#include "support/Log.h"

namespace cuspill {
namespace {

std::vector<const Kernel *> kernelsOf(const Unit &unit, const Results &results) {
  std::vector<const Kernel *> kernels;
  for (const Kernel &kernel : results.kernels)
    if (unit.builds(kernel.id))
      kernels.push_back(&kernel);
  return kernels;
}

Strings signaturesOf(llvm::ArrayRef<const Kernel *> kernels) {
  Strings signatures;
  for (const Kernel *kernel : kernels)
    signatures.push_back(kernel->id.signature);
  return signatures;
}

/// What the commit hook would say of the change.
Strings gateErrorsOf(const Results &before, const Results &after, const Configs &configs) {
  const Diff diff =
      compare({BaselineKind::Revision, "the original", baselineOf(before.kernels)}, after, configs);
  Strings errors;
  for (const Finding &finding : runChecks(after, diff, configs))
    if (finding.level == Level::Error && finding.evidence == Evidence::Measured && !finding.known &&
        !llvm::is_contained(errors, finding.message))
      errors.push_back(finding.message);
  return errors;
}

Promise promiseFor(const std::set<std::string> &unchecked) {
  constexpr size_t mostNamed = 3;
  return {Promise::Kind::UncheckedCompile,
          formatted(
              "it is also right for {0}, which could not be checked",
              unchecked.size() > mostNamed
                  ? formatted("{0} and {1} other sources", *unchecked.begin(), unchecked.size() - 1)
                  : listed(Strings(unchecked.begin(), unchecked.end())))};
}

/// Fills in a suggestion from each kernel's figures without the change and with it.
class Comparer {
public:
  Comparer(Suggestion &suggestion, const Kernel &subject, const SearchGoal &goal)
      : suggestion(suggestion), subject(subject), goal(goal) {}

  Error addUnit(llvm::ArrayRef<const Kernel *> before, llvm::ArrayRef<const Kernel *> after) {
    for (const auto [was, position] :
         llvm::zip(before, counterparts(signaturesOf(before), signaturesOf(after))))
      for (const TargetFacts &facts : was->targets) {
        if (!facts.measured)
          continue;
        const auto targets =
            position ? llvm::ArrayRef(after[*position]->targets) : llvm::ArrayRef<TargetFacts>();
        const TargetFacts *changed = std::ranges::find(targets, facts.target, &TargetFacts::target);
        if (changed == targets.end() || !changed->measured)
          return failure("would remove '{0}' on {1}", was->id.shortLabel(), facts.target.label());
        if (Error error = add({*was, facts}, {*after[*position], *changed}, before))
          return error;
      }
    return Error::success();
  }

  std::vector<std::pair<const Kernel *, Outcome>> outcomes;

private:
  Error add(const KernelState &before, const KernelState &after,
            llvm::ArrayRef<const Kernel *> neighbours) {
    if (const std::string objection = objectionTo(before, after); !objection.empty())
      return failure("{0}", objection);
    const Kernel &kernel = before.kernel;
    if (spillsToShared(suggestion.rewrite) && kernel.definition() == subject.definition())
      if (const std::string reason = whySharedSpillsAreForbidden(before.facts, neighbours);
          !reason.empty())
        return failure("is not allowed for '{0}', since {1}", kernel.id.shortLabel(), reason);
    if (before.facts.verdict() == nullptr) // The figures of a debug build say nothing.
      return Error::success();

    const Outcome outcome = outcomeOf(before, after);
    outcomes.emplace_back(&kernel, outcome);
    suggestion.isTrade |= isWorse(outcome);
    if (&kernel == &subject)
      suggestion.outcomes.push_back(outcome);
    else if (!outcome.losses.empty())
      suggestion.sideEffects.push_back(outcome);
    const auto isListed = [&](const KernelId &id) {
      return id.signature == kernel.id.signature && id.source == kernel.id.source;
    };
    if (llvm::none_of(suggestion.kernels, isListed) &&
        improves(scoreOf(kernel, before.facts, goal), scoreOf(after.kernel, after.facts, goal)))
      suggestion.kernels.push_back(kernel.id);
    const ChangedKernel changed{{kernel.id.name, kernel.id.signature}, after.kernel.id.signature};
    if (isChanged(before.facts, after.facts) && !llvm::is_contained(suggestion.changed, changed))
      suggestion.changed.insert(
          &kernel == &subject ? suggestion.changed.begin() : suggestion.changed.end(), changed);
    return Error::success();
  }

  static bool isChanged(const TargetFacts &before, const TargetFacts &after) {
    return before.measured->code.fingerprint != after.measured->code.fingerprint ||
           ResourceUsage(*before.measured) != ResourceUsage(*after.measured);
  }

  Suggestion &suggestion;
  const Kernel &subject;
  const SearchGoal &goal;
};

} // namespace

const Readings *Confirmer::readingsOf(const Job &job) {
  const Context &context = source.context;
  const auto [entry, added] = readings.try_emplace(
      estimateKeyOf(job, EstimateDetail::Profile, context.settings.installation));
  if (added)
    if (const auto file = valueOrLog(
            estimateJob(job, {EstimateDetail::Profile}, {}, context.cache, context.workers),
            "cannot read " + describe(job)))
      entry->second = unpack<Readings>(file->readings);
  return entry->second ? &*entry->second : nullptr;
}

bool Confirmer::holdsHere(Rewrite &rewrite) {
  bool covered = rewrite.fix.premises.empty();
  for (const Job &job : covered ? llvm::ArrayRef<Job>() : llvm::ArrayRef(source.unit.jobs))
    if (const Readings *found = readingsOf(job)) {
      if (!holdsUnder(*found, rewrite))
        return false;
      covered |= covers(*found, rewrite);
    }
  return covered;
}

const Confirmer::Before &Confirmer::beforeOf(const std::set<std::string> &files) {
  const auto [entry, added] = befores.try_emplace(files);
  Before &before = entry->second;
  if (!added)
    return before;
  before.affected = affectedBy(source.context, plan, source.unit, files, goal.budget);
  before.results =
      analyze(source.context, before.affected.plan, {.detail = EstimateDetail::Profile});
  // A unit that fails as it is can tell nothing about a change.
  const auto fails = [&](const Unit &unit) {
    return !before.results.analysedSources.contains(unit.source) &&
           !unit.builds({source.unit.source, "", "", source.unit.ordinal});
  };
  for (const Unit &unit : llvm::make_filter_range(before.affected.plan.units, fails)) {
    before.affected.unchecked.insert(unit.source);
    llvm::erase_if(before.results.kernels,
                   [&](const Kernel &kernel) { return unit.builds(kernel.id); });
  }
  llvm::erase_if(before.affected.plan.units, fails);
  return before;
}

Error Confirmer::expectPremises(const Before &before, Rewrite &rewrite,
                                std::set<std::string> &unchecked) {
  if (rewrite.fix.premises.empty())
    return Error::success();
  if (!holdsHere(rewrite))
    return failure("would be wrong for another instantiation or target of {0}", source.unit.source);
  for (const Unit &unit : before.affected.plan.units)
    for (const Job &job : unit.jobs)
      if (const Readings *found = readingsOf(job); found == nullptr)
        unchecked.insert(unit.source);
      else if (!holdsUnder(*found, rewrite))
        return failure("would be wrong where {0} is compiled", describe(job));
  for (const Kernel &kernel : before.results.kernels)
    if (!kernel.isEstimated() && !kernel.location.library)
      unchecked.insert(kernel.id.source);
  return Error::success();
}

Expected<Suggestion> Confirmer::confirm(Rewrite rewrite, const KernelId &kernel,
                                        const Target &target) {
  const PhaseTimer timer(formatted("confirming '{0}'", rewrite.fix.title));
  rewrite.fix = withLineEnds(std::move(rewrite.fix), source.texts);
  const std::set<std::string> files = filesEditedBy(rewrite.fix);
  const Before &before = beforeOf(files);
  const std::vector<Unit> &units = before.affected.plan.units;
  std::set<std::string> unchecked = before.affected.unchecked;
  if (Error error = expectPremises(before, rewrite, unchecked))
    return error;
  const auto subject = llvm::find_if(before.results.kernels, [&](const Kernel &each) {
    return source.unit.builds(each.id) && each.id.signature == kernel.signature;
  });
  if (subject == before.results.kernels.end())
    return failure("cannot be confirmed, since '{0}' cannot be measured", kernel.shortLabel());

  auto patched = source.patched(rewrite, units);
  if (!patched)
    return failure("cannot be confirmed: {0}", llvm::toString(patched.takeError()));
  auto broken = expectWholeBuild(source.context, units, patched->units);
  if (!broken)
    return broken.takeError();
  unchecked.merge(*broken);
  Plan changed = before.affected.plan;
  changed.snapshot = patched->snapshot;
  changed.units = std::move(patched->units);
  const Results after = analyze(source.context, changed, {});
  for (const Problem &problem : after.remarks.problems)
    if (problem.fatal)
      return failure("cannot be confirmed, since {0} {1}", problem.file, problem.message);

  Suggestion suggestion{std::move(rewrite), {subject->id}, subject->location};
  Comparer comparer(suggestion, *subject, goal);
  for (const Unit &unit : units)
    if (Error error = comparer.addUnit(kernelsOf(unit, before.results), kernelsOf(unit, after)))
      return error;
  if (suggestion.outcomes.empty() || interrupted())
    return failure("cannot be confirmed, since '{0}' has no measurement of an optimised build",
                   kernel.shortLabel());
  std::ranges::stable_partition(suggestion.outcomes,
                                [&](const Outcome &each) { return each.target == target; });
  requireLaunchPromises(comparer.outcomes, subject->id, suggestion.rewrite);
  if (!unchecked.empty())
    suggestion.rewrite.require(promiseFor(unchecked));
  suggestion.gateErrors = gateErrorsOf(before.results, after, changed.configs);
  suggestion.isTrade |= !suggestion.gateErrors.empty();
  suggestion.patch = unifiedDiff(source.texts, suggestion.rewrite.fix.edits);
  for (const std::string &file : files)
    suggestion.digests[file] = digest({source.texts.at(file)});
  return suggestion;
}

} // namespace cuspill
