#pragma once

#include "engine/Context.h"
#include "worker/Estimator.h"

namespace cuspill {

/// Estimates in another process, so that a crash or a hang of Clang costs one file. Workers stay,
/// paused after their headers, for later requests with the same flags.
Expected<FileEstimate> askWorker(EstimateRequest request, const RunOptions &options);

} // namespace cuspill
