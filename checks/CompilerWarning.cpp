#include "checks/WarningWording.h"

namespace cuspill {

Findings checkCompilerWarning(const Kernel &kernel, const Policy & /*policy*/) {
  Findings findings;
  std::vector<CompilerWarning> reported;
  for (const TargetFacts &facts : kernel.targets) {
    if (facts.verdict() == nullptr)
      continue;
    for (const CompilerWarning &warning : facts.measured->warnings) {
      if (llvm::is_contained(reported, warning))
        continue;
      reported.push_back(warning);
      const auto targets = affectedTargets(kernel, [&](const TargetFacts &other) -> unsigned {
        return other.verdict() != nullptr && llvm::is_contained(other.measured->warnings, warning);
      });
      const std::string code = warning.code.empty() ? "" : ", " + warning.code;
      Finding finding =
          findingOn(kernel, targets, warning.location.library ? Location{} : warning.location,
                    formatted("{0} ({1}{2})", describeWarning(warning, kernel),
                              labelsOf(kernel, targets), code));
      // A kernel that may not be concerned must not join one that is.
      finding.topic = warning.code + warning.text + (warning.attributed ? "" : "?");
      finding.weight = warning.attributed ? 1 : 0;
      finding.notes = warningNotes(warning, kernel, facts);
      if (warning.location.library)
        finding.notes.push_back({"it is about this line of a library", warning.location});
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

} // namespace cuspill
