#include "checks/Wording.h"

#include "gpu/Occupancy.h"

namespace cuspill {

namespace {

Strings overruns(const Kernel &kernel, const TargetFacts &facts, const Budget &budget) {
  Strings found;
  const Measurement *measured = facts.verdict();
  if (measured == nullptr)
    return found;
  const auto atMost = [&](std::optional<unsigned> limit, unsigned used, StringRef unit) {
    if (limit && used > *limit)
      found.push_back(formatted("{0} {1} where {2} are allowed", used, unit, *limit));
  };
  atMost(budget.registers, measured->registers, "registers");
  atMost(budget.spillBytes, facts.spillBytes(), "bytes spilled");
  atMost(budget.stackBytes, measured->stackBytes, "bytes of stack");
  atMost(budget.sharedBytes, measured->sharedBytes, "bytes of shared memory");
  if (const auto occupancy = lowestOccupancy(kernel, facts);
      occupancy && budget.occupancy && occupancy->percent < *budget.occupancy)
    found.push_back(formatted("{0} occupancy at {1} threads where {2}% is required",
                              occupancy->spelling(), occupancy->threads, *budget.occupancy));
  return found;
}

} // namespace

Findings checkBudget(const Kernel &kernel, const Policy &policy) {
  const Budget &budget = policy.budget;
  const auto targets = affectedTargets(kernel, [&](const TargetFacts &facts) {
    return overruns(kernel, facts, budget).empty()
               ? 0
               : facts.verdict()->registers + facts.spillBytes();
  });
  if (targets.empty())
    return {};
  const TargetFacts &worst = *targets.front().facts;
  Finding finding =
      findingOn(kernel, targets, kernel.location,
                formatted("{0} is over its budget on {1}: {2}", quotedName(kernel),
                          kernel.labelOf(worst), listed(overruns(kernel, worst, budget))));
  finding.topic = "budget";
  for (const Affected &target : llvm::drop_begin(targets))
    finding.notes.push_back({formatted("on {0}: {1}", kernel.labelOf(*target.facts),
                                       listed(overruns(kernel, *target.facts, budget))),
                             kernel.location});
  llvm::append_range(finding.notes, causeNotes(worst));
  return {finding};
}

} // namespace cuspill
