#pragma once

#include "project/Planner.h"
#include "support/Cache.h"

namespace cuspill {

/// Keeps the measurements of the unit's kernels. If the options ask for it, the estimate of a
/// kernel that has none now starts from the one that was kept.
void useAnchors(const Unit &unit, std::vector<Kernel> &kernels, RunOptions options,
                const Cache &cache);

} // namespace cuspill
