#pragma once

#include "driver/Installation.h"
#include "estimate/Estimator.h"
#include "measure/Job.h"

namespace cuspill {

/// The job as a command for Clang in process, with the job's own toolkit and standard library.
EstimateRequest estimateRequestFor(const Job &job, const Installation &installation);

} // namespace cuspill
