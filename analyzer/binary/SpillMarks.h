// Maps the spill instructions in a cubin to source lines. Start at readSpillLines().
#pragma once

#include "model/Measurement.h"

namespace cuspill {

/// Returns the source lines of each function's spill instructions, the lines with the most first.
/// From CUDA 12.8 the cubin marks spills in an undocumented format. A function gets no lines if its
/// marks are absent or do not match the line table. `fileSpellings` are the paths as the cubin's
/// PTX spells them.
std::map<std::string, std::vector<SpillLine>>
readSpillLines(StringRef bytes, const PathContext &paths,
               llvm::ArrayRef<std::string> fileSpellings = {});

} // namespace cuspill
