// Orders findings and baseline changes by importance, for output that must be cut short.
#pragma once

#include "model/Report.h"

namespace cuspill {

/// The findings' indices, the most important first.
std::vector<size_t> byImportance(llvm::ArrayRef<Finding> findings);

/// Whether the kernel is worse than its record, or is new and spills.
bool isRegression(const Change &change);

/// Sorts the changes by kernel, the largest regression first. A kernel's targets stay together,
/// also with the worst first.
std::vector<const Change *> worstFirst(llvm::ArrayRef<Change> changes);

} // namespace cuspill
