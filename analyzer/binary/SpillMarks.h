// Maps the spill instructions in a cubin to source lines. Start at readSpillLines().
#pragma once

#include "model/Measurement.h"

namespace cuspill {

/// The source lines of each function's spill instructions, the busiest first. From CUDA 12.8 the
/// cubin marks them, in a format that is not documented: where the marks are absent or do not fit
/// the line table, the function gets no lines. The spellings are those of the cubin's PTX.
std::map<std::string, std::vector<SpillLine>>
readSpillLines(StringRef bytes, const PathContext &paths,
               llvm::ArrayRef<std::string> fileSpellings = {});

} // namespace cuspill
