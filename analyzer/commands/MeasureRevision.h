// Measures a git revision with today's compile commands, as the old side of a comparison.
#pragma once

#include "baseline/Reference.h"
#include "engine/Depth.h"
#include "engine/Plan.h"
#include "model/Results.h"

namespace cuspill {

/// It compiles the revision's version of those of the plan's units that differ, and the sources
/// that their new kernels may have come from.
Reference measureRevision(const Context &context, const Plan &plan, const Depth &depth,
                          const Results &results, const Snapshot &revision,
                          const std::string &name);

} // namespace cuspill
