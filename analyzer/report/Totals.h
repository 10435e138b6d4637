// Counts and summarises a report's findings and problems. Start at totalsOf().
#pragma once

#include "model/Report.h"

namespace cuspill {

/// "1 error", "2 warnings": one for each level that the findings have, the highest first.
Strings countsByLevel(llvm::ArrayRef<Finding> findings);

/// The number of files with a fatal problem, or with a non-fatal one if `fatal` is false.
size_t troubledFiles(const Report &report, bool fatal);

/// Whether there are kernels and none was measured.
bool isEstimateOnly(const Report &report);

/// How many of the report's kernels were compared on at least one target.
size_t comparedKernels(const Report &report);

/// "a.cu and b.cu (excluded), c.cu (cannot be measured)". Each name goes through `quote`.
std::string describeOmissions(const Diff &diff, llvm::function_ref<std::string(StringRef)> quote);

/// "14 kernels in 3 files: 2 warnings; 1 file could not be analysed".
/// It counts the findings that are given, which are those that the reader sees.
std::string totalsOf(const Report &report, llvm::ArrayRef<Finding> findings);

/// Groups the problems by message, keeping their order. A missing toolkit is then reported once,
/// however many files it affects.
std::vector<std::vector<const Problem *>> alikeProblems(const Report &report);

/// "not analysed", or what else the problem means for its file.
StringRef consequenceOf(const Problem &problem);

} // namespace cuspill
