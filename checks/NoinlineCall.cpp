#include "checks/Wording.h"

namespace cuspill {

Findings checkNoinlineCall(const Kernel &kernel, const Policy &policy) {
  Findings findings;
  for (const auto &[variable, targets] : variablesInMemory(kernel, policy)) {
    if (variable->parameter != 0 || variable->reason != MemoryReason::PassedToCall)
      continue;
    const std::string call = variable->callee.empty()
                                 ? "this indirect call"
                                 : formatted("the call to '{0}'", shortened(variable->callee));
    findings.push_back(findingOn(
        kernel, targets, variable->forcedAt.library ? variable->location : variable->forcedAt,
        formatted("{0} is not inlined, so {1} {2} in local memory in {3}: {4}", call,
                  quotedName(*variable), hedged(*targets.front().facts, "lives", "live"),
                  quotedName(kernel), amountsOn(kernel, targets, "bytes per thread"))));
    findings.back().fix = variable->fix;
    if (!variable->name.empty())
      findings.back().notes.push_back(
          {formatted("the call takes the address of '{0}', declared here", variable->name),
           variable->location});
  }
  llvm::append_range(
      findings,
      blameCause(
          kernel, policy,
          [](const PeakCauses &found) { return heaviest(found, CauseKind::OutOfLineCall); },
          [](const Cause &cause, const PeakCauses &found) {
            return formatted("the call to '{0}' is not inlined and adds {1}",
                             shortened(cause.subject), registersOf(cause, found));
          }));
  return findings;
}

} // namespace cuspill
