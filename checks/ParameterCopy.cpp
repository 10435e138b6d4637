#include "checks/Wording.h"

namespace cuspill {

Findings checkParameterCopy(const Kernel &kernel, const Policy &policy) {
  Findings findings;
  for (const auto &[variable, targets] : variablesInMemory(kernel, policy)) {
    if (variable->parameter == 0)
      continue;
    Finding finding =
        findingOn(kernel, targets, variable->location,
                  formatted("{0}{1} of {2} {3} copied to each thread's stack: {4}",
                            variable->name.empty() ? "" : "parameter ", quotedName(*variable),
                            quotedName(kernel), hedged(*targets.front().facts, "is", "be"),
                            amountsOn(kernel, targets, "bytes")));
    finding.notes = reasonNotes(*variable);
    if (variable->reason != MemoryReason::RunTimeIndex)
      finding.notes.push_back(
          {"if it is only read, 'const __grid_constant__' avoids the copy", finding.location});
    // __grid_constant__ does not compile for a GPU before Volta.
    if (llvm::all_of(kernel.targets,
                     [](const TargetFacts &facts) { return facts.target.ptx.number >= 70; }))
      finding.fix = variable->fix;
    findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace cuspill
