// Converts a run's kernels into baseline records, and merges them into an existing baseline. Start
// at baselineOf().
#pragma once

#include "model/Kernel.h"
#include "model/Record.h"

#include <set>

namespace cuspill {

/// The key under which a record keeps a cause: "array held".
std::string causeKey(const Cause &cause);

/// The key under which a record keeps a variable in memory.
std::string memoryKey(const LocalVariable &variable);

LaunchRecord recordOf(const KernelLaunch &launch);

/// The measured targets of a kernel.
KernelRecord recordOf(const Kernel &kernel);

/// Sorted by source, flags, name and target.
Baseline baselineOf(llvm::ArrayRef<Kernel> kernels);

/// The old baseline with the entries of the measured sources replaced. Entries that the run did not
/// measure are kept: other sources, and other architectures of the kernels that still exist.
Baseline updated(Baseline old, Baseline fresh, const std::set<std::string> &measuredSources);

} // namespace cuspill
