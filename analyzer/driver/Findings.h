#pragma once

#include "driver/Project.h"

namespace cuspill {

struct Verdicts {
  /// Grouped, in the order of the source.
  std::vector<Finding> findings;
  /// How many more there are that the baseline already has.
  unsigned known = 0;
};

/// Runs every rule on every kernel, and applies the configured levels, exclusions and NOLINT.
Verdicts findingsFor(llvm::ArrayRef<Kernel> kernels, Project &project, bool hideKnown);

/// Makes one finding of those that a check has at one place. The worst speaks for the others.
std::vector<Finding> grouped(std::vector<Finding> findings);

} // namespace cuspill
