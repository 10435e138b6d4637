#pragma once

#include "model/Report.h"
#include "project/ConfigTree.h"

namespace cuspill {

/// Runs every rule on every kernel, and applies the configured levels, exclusions and NOLINT. Each
/// finding is about one kernel.
std::vector<Finding> findingsFor(llvm::ArrayRef<Kernel> kernels, Project &project);

/// Makes a report of every kernel and every such finding fit to read: it groups the findings, in
/// the order of the source, and leaves out repeated kernels and what the baseline already has.
void summarise(Report &report, bool showKnown);

} // namespace cuspill
