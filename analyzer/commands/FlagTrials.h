// Tests whether the flags in which a build differs from its baseline matter to a kernel.
#pragma once

#include "engine/Plan.h"
#include "model/Results.h"

namespace cuspill {

/// Compiles today's sources again with their records' flags, where the diff blames those. Returns
/// the kernels whose figures stay the same on every target.
std::set<KernelId> kernelsIndifferentToFlags(const Context &context, const Plan &plan,
                                             const Results &results, const Diff &diff);

} // namespace cuspill
