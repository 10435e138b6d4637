// Orders findings and baseline changes by importance, for output that must be cut short.
#pragma once

#include "model/Report.h"

namespace cuspill {

/// The findings' positions, first those that a reviewer can least afford to miss.
std::vector<size_t> byImportance(llvm::ArrayRef<Finding> findings);

/// Whether the kernel is worse than its record, or is new and spills.
bool isRegression(const Change &change);

/// The kernel that has lost most first. Its targets stay together, again the worst first.
std::vector<const Change *> worstFirst(llvm::ArrayRef<Change> changes);

} // namespace cuspill
