// Builds the Clang command line and the worker's request for a job. Start at estimateRequestFor().
#pragma once

#include "project/Installation.h"
#include "project/Job.h"
#include "worker/Estimator.h"

namespace cuspill {

/// A command with which Clang parses the job's device code as its own compiler would, with the
/// job's toolkit and standard library. It has no action and no input.
Strings clangCommandFor(const Job &job, const Installation &installation);

EstimateRequest estimateRequestFor(const Job &job, const Installation &installation);

} // namespace cuspill
