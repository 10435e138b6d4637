// Compares one kernel on two targets, for the architecture and toolkit checks. Start at
// contrastTargets().
#pragma once

#include "checks/Wording.h"

namespace cuspill {

/// Which pairs of targets a check compares.
using Comparable = bool(const Target &a, const Target &b);

/// A finding if the kernel spills, or needs far more registers, on one target and not on a
/// comparable one. With `grownSpills` a clearly larger spill counts too.
Findings contrastTargets(const Kernel &kernel, const Policy &policy, Comparable *comparable,
                         bool grownSpills);

} // namespace cuspill
