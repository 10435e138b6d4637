// The second stage: analyze() estimates and measures a plan's kernels.
#pragma once

#include "engine/Depth.h"
#include "engine/Plan.h"
#include "model/Results.h"

namespace cuspill {

/// What goes wrong with a file is a problem in the results' remarks, which include the plan's.
Results analyze(const Context &context, const Plan &plan, const Depth &depth);

} // namespace cuspill
