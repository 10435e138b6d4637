// Runs ptxas incrementally, reusing the cached log of unchanged kernels. Start at assemble().
#pragma once

#include "project/Job.h"
#include "support/Cache.h"

namespace cuspill {

/// Runs the ptxas command on the PTX, for only those kernels that the job's earlier runs have not
/// assembled in the same form, and gives the log of them all. A kernel that spills is always run,
/// since its lines come from the cubin. With nothing to run there is no cubin.
Expected<std::string> assemble(const Job &job, StringRef ptx, Process ptxas, const Cache &cache);

} // namespace cuspill
