// Counts and summarises a report's findings and problems. Start at totalsOf().
#pragma once

#include "model/Report.h"

namespace cuspill {

/// "1 error", "2 warnings": one for each level that the findings have, the highest first.
Strings countsByLevel(llvm::ArrayRef<Finding> findings);

/// How many files have a problem that is fatal, or one that is not.
size_t troubledFiles(const Report &report, bool fatal);

/// Whether there are kernels and none was measured.
bool isEstimateOnly(const Report &report);

/// "14 kernels in 3 files: 2 warnings; 1 file could not be analysed".
std::string totalsOf(const Report &report);

/// The problems with each message, in their order: a missing toolkit is one problem, however many
/// files it stops.
std::vector<std::vector<const Problem *>> alikeProblems(const Report &report);

/// "not analysed", or what else the problem means for its file.
StringRef consequenceOf(const Problem &problem);

} // namespace cuspill
