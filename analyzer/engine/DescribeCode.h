// Puts a kernel's trace into the terms of its source: the cross-check of causes. Start at
// describeCode().
#pragma once

#include "binary/KernelTrace.h"
#include "engine/OutlineIndex.h"
#include "model/Kernel.h"

namespace cuspill {

struct DescribeOptions {
  bool fastMath = false;
  /// Whether to fill in MachineCode::listing.
  bool listing = false;
};

/// `kernel` is the place of its name, and `facts` must have a measurement. With an empty outline,
/// values have lines but no names, and there are no causes.
MachineCode describeCode(const KernelTrace &trace, const OutlineIndex &index,
                         const Location &kernel, const TargetFacts &facts,
                         const DescribeOptions &options);

} // namespace cuspill
