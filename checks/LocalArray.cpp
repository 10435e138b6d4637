#include "checks/Wording.h"

namespace cuspill {

Findings checkLocalArray(const Kernel &kernel, const Policy &policy) {
  Findings findings;
  for (const auto &[variable, targets] : variablesInMemory(kernel, policy)) {
    if (variable->parameter != 0 || variable->reason == MemoryReason::PassedToCall)
      continue; // cuspill-parameter-copy and cuspill-noinline-call have better advice
    findings.push_back(
        findingOn(kernel, targets, variable->location,
                  formatted("{0} {1} in local memory in {2}: {3}", quotedName(*variable),
                            hedged(*targets.front().facts, "lives", "live"), quotedName(kernel),
                            amountsOn(kernel, targets, "bytes per thread"))));
    findings.back().notes = reasonNotes(*variable);
    if (variable->reason == MemoryReason::RunTimeIndex && targets.size() < kernel.targets.size())
      findings.back().notes.push_back(
          {"it stays in registers on the other targets; if the index counts "
           "a loop, '#pragma unroll' may be all that is missing",
           variable->forcedAt});
  }
  llvm::append_range(findings,
                     blameCause(
                         kernel, policy,
                         [](const Estimate &e) { return heaviest(e, CauseKind::LocalArray); },
                         [](const Cause &cause, const Estimate &) {
                           return formatted("'{0}' holds an estimated {1} registers", cause.subject,
                                            cause.registers);
                         }));
  return findings;
}

} // namespace cuspill
