#include "checks/Contrast.h"

namespace cuspill {

Findings checkArchRegression(const Kernel &kernel, const Policy &policy) {
  // Spill sizes normally differ between instruction sets, so a larger spill is not reported.
  return contrastTargets(
      kernel, policy,
      [](const Target &a, const Target &b) { return a.toolkit == b.toolkit && !a.sameCode(b); },
      /*grownSpills=*/false);
}

} // namespace cuspill
