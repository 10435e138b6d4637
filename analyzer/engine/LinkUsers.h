// Finds the -rdc sources whose kernels a change in another source can reach through the device
// link.
#pragma once

#include "engine/Context.h"
#include "project/Unit.h"

namespace cuspill {

/// Those of the others that call a function of the changed units, directly or through further
/// ones. It compiles both lists, or finds them in the cache.
std::vector<Unit> linkUsersOf(const Context &context, llvm::ArrayRef<Unit> changed,
                              std::vector<Unit> others);

} // namespace cuspill
