// Finds the -rdc sources whose kernels a change in another source can reach through the device
// link.
#pragma once

#include "engine/Plan.h"

namespace cuspill {

/// The build's other units that call a function of the plan's, directly or through further ones. It
/// compiles the plan's units and the likely callers, or finds them in the cache.
std::vector<Unit> linkUsersOf(const Context &context, const Plan &plan);

} // namespace cuspill
