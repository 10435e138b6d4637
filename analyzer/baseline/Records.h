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

/// By source.
using MeasuredTargets = std::map<std::string, std::set<Target>>;

/// The old baseline with the figures for the measured targets replaced. All its other figures are
/// kept, even those of a kernel that has since been renamed or is built with other flags.
Baseline updated(Baseline old, Baseline fresh, const MeasuredTargets &measured);

/// It has no line in it, so it stays the same when code moves.
std::string warningKey(const CompilerWarning &warning);

} // namespace cuspill
