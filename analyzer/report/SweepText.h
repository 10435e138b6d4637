// Prints a sweep as a table, with a bar for each point's spills and one for its occupancy.
#pragma once

#include "model/Suggestion.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// The sweeps, and a key to their marks.
void printSweeps(llvm::ArrayRef<Sweep> sweeps, llvm::raw_ostream &out);

} // namespace cuspill
