#include "checks/Contrast.h"

namespace cuspill {

Findings checkArchRegression(const Kernel &kernel, const Policy &policy) {
  // Spills of different sizes are to be expected of different instruction sets.
  return contrastTargets(
      kernel, policy,
      [](const Target &a, const Target &b) { return a.toolkit == b.toolkit && !a.sameCode(b); },
      /*grownSpills=*/false);
}

} // namespace cuspill
