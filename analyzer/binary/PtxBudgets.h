// Finds which setmaxnreg each warpgroup of a block reaches. Start at warpgroupBudgets().
#pragma once

#include "binary/PtxInstruction.h"

namespace cuspill {

/// For each of the eight warpgroups that a one-dimensional block can have, the count of the first
/// setmaxnreg that it runs. It follows the branches that depend on threadIdx.x alone, and gives
/// zero for a warpgroup that may reach none, or several that differ.
std::vector<unsigned> warpgroupBudgets(llvm::ArrayRef<PtxInstruction> kernel);

} // namespace cuspill
