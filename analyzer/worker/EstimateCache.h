// Estimates a job's kernels, from the cache where it can. See estimateJob().
#pragma once

#include "project/Job.h"
#include "support/Cache.h"
#include "worker/WorkerPool.h"

namespace cuspill {

enum class EstimateDetail : uint8_t {
  /// The figures and their causes.
  Summary,
  /// Also the pressure on each line, and candidate rewrites.
  Profile,
};

/// On a miss it asks a worker, which optimises only the kernels that have changed.
Expected<FileEstimate> estimateJob(const Job &job, EstimateDetail detail,
                                   llvm::ArrayRef<Buffer> buffers, const Cache &cache,
                                   WorkerPool &workers);

/// Equal for the same file, flags, target and build id, whatever the text and the checkout.
std::string estimateKeyOf(const Job &job, EstimateDetail detail, const Installation &installation);

} // namespace cuspill
