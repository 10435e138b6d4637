// Anchored estimates. While a kernel is being edited, its estimate is its last measurement plus the
// estimated change since, which is closer than the estimate alone.
#pragma once

#include "model/Kernel.h"
#include "project/Installation.h"
#include "project/Job.h"
#include "support/Cache.h"

namespace cuspill {

/// Stores the kernels' measurements for the job's target, if they have any.
void storeAnchors(const Job &job, llvm::ArrayRef<Kernel> kernels, const Installation &installation,
                  const Cache &cache);

/// The kernels, with each estimate for that target anchored if it has no measurement now.
std::vector<Kernel> withAnchors(const Job &job, std::vector<Kernel> kernels,
                                const Installation &installation, const Cache &cache);

} // namespace cuspill
