// Measures a git revision with today's compile commands, as the old side of a comparison.
#pragma once

#include "baseline/Reference.h"
#include "engine/Depth.h"
#include "engine/Plan.h"
#include "model/Results.h"

namespace cuspill {

/// It compiles the revision's version of the plan's units, and the sources that their kernels have
/// come from.
Reference measureRevision(const Context &context, const Plan &plan, const Depth &depth,
                          const Results &results, const Snapshot &revision);

} // namespace cuspill
