// Applies a configuration to the kernels of one source or binary.
#pragma once

#include "model/Config.h"
#include "model/Results.h"

namespace cuspill {

/// Drops the kernels that the configuration excludes, and gives the others its block sizes. What
/// it leaves out goes to the results' omissions and remarks.
std::vector<Kernel> configured(std::vector<Kernel> kernels, const Config &config, Results &results);

} // namespace cuspill
