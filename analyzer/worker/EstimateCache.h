#pragma once

#include "engine/Context.h"
#include "model/Estimate.h"
#include "project/Job.h"
#include "support/Cache.h"

namespace cuspill {

/// From the cache, or else from a worker, which optimises only the kernels that have changed.
Expected<std::vector<EstimatedKernel>> estimateJob(const Job &job, const RunOptions &options,
                                                   const Cache &cache);

/// Equal for the same file, flags, target and build of cuspill, whatever the text and the checkout.
std::string estimateKeyOf(const Job &job, const RunOptions &options);

} // namespace cuspill
