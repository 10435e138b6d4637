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
  llvm::append_range(
      findings, blameCause(
                    kernel, policy,
                    [](const PeakCauses &found) { return heaviest(found, CauseKind::LocalArray); },
                    [](const Cause &cause, const PeakCauses &found) {
                      return formatted("'{0}' holds {1}", cause.subject, registersOf(cause, found));
                    }));
  return findings;
}

} // namespace cuspill
