#include "suggest/ConfirmFixes.h"

#include "suggest/Confirm.h"
#include "support/Log.h"

namespace cuspill {
namespace {

bool isSafe(const Context &context, const Plan &plan, const Finding &finding) {
  const std::string dropping = formatted("not offering '{0}'", finding.fix.title);
  const KernelId &kernel = finding.kernels.front();
  const Rewrite rewrite{.fix = finding.fix};
  const auto source = valueOrLog(TrialSource::read(context, plan.unitOf(kernel)), dropping);
  if (!source || !source->accepts(rewrite))
    return false;
  const SearchGoal goal;
  const auto confirmed = valueOrLog(
      Confirmer(plan, *source, goal).confirm(rewrite, kernel, finding.targets.front()), dropping);
  if (!confirmed)
    return false;
  const Outcome &outcome = confirmed->outcomes.front();
  const bool safe =
      confirmed->rewrite.effect == Effect::KeepsMeaning &&
      (!confirmed->isTrade || outcome.after.largestBlock > outcome.before.largestBlock);
  if (!safe)
    vlog("{0}: it is a trade, or needs a promise", dropping);
  return safe;
}

} // namespace

Findings withConfirmedFixes(const Context &context, const Plan &plan, Findings findings) {
  std::map<std::vector<Fix::Edit>, bool> verdicts;
  for (Finding &finding : findings) {
    if (finding.fix.edits.empty())
      continue;
    const auto [verdict, added] = verdicts.try_emplace(finding.fix.edits);
    if (added)
      verdict->second = isSafe(context, plan, finding);
    if (!verdict->second)
      finding.fix = {};
  }
  return findings;
}

} // namespace cuspill
