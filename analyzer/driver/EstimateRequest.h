#pragma once

#include "driver/Installation.h"
#include "estimate/Estimator.h"
#include "measure/Job.h"

namespace cuspill {

/// A command with which Clang parses the job's device code as its own compiler would, with the
/// job's toolkit and standard library. It has no action and no input.
Strings clangCommandFor(const Job &job, const Installation &installation);

EstimateRequest estimateRequestFor(const Job &job, const Installation &installation);

} // namespace cuspill
