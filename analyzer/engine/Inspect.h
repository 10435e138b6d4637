// The part of the analysis that comes after the cross-check, and only for the kernels that need it:
// reading their SASS, and deciding which of them reach a call that nvcc has dropped.
#pragma once

#include "engine/Scheduler.h"

namespace cuspill {

/// What each job has left for this step.
using Leftovers = std::map<const Job *, JobLeftover>;

/// Returns the kernels with their machine code where the depth asks for it.
std::vector<Kernel> inspected(std::vector<Kernel> kernels, Leftovers leftovers,
                              const Context &context, const Plan &plan, const Depth &depth,
                              Remarks &remarks);

} // namespace cuspill
