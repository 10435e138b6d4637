// The part of analyze() that is for compiled files.
#pragma once

#include "engine/Depth.h"
#include "engine/Plan.h"
#include "model/Results.h"

namespace cuspill {

/// Adds the kernels of the plan's binaries, and says what those files are and what they lack.
Results withBinaries(Results results, const Context &context, const Plan &plan, const Depth &depth);

} // namespace cuspill
