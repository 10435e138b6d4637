// Runs ptxas incrementally, reusing the cached log of unchanged kernels. Start at assemble().
#pragma once

#include "project/Job.h"
#include "support/Cache.h"

namespace cuspill {

/// Runs ptxas on only those kernels that changed since the job's earlier runs, and returns the log
/// for all kernels. A kernel that spills is always assembled, since its lines come from the cubin.
/// If no kernel needs assembling, no cubin is written.
Expected<std::string> assemble(const Job &job, StringRef ptx, Process ptxas, const Cache &cache);

} // namespace cuspill
