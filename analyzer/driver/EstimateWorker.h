#pragma once

#include "driver/Installation.h"
#include "estimate/Estimator.h"
#include "measure/Job.h"
#include "support/Cache.h"

namespace cuspill {

/// The command that makes the executable a worker. It is no part of the interface.
constexpr const char *workerCommand = "internal-estimate";

/// From the cache, or from a process of its own, so that a crash or a hang of Clang costs one file.
Expected<std::vector<EstimatedKernel>> estimateInWorker(const Job &job,
                                                        const Installation &installation,
                                                        llvm::ArrayRef<Buffer> buffers,
                                                        const Cache &cache);

/// The worker's side: reads the request from a file and prints the answer. Gives the exit status.
int serveEstimate(const std::string &requestFile);

} // namespace cuspill
