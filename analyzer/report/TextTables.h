// The tables of the text format: the worst kernels, and the changes since the baseline.
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// Prints the few worst kernels, ordered by spill, then stack, then registers. Several targets
/// stand side by side.
void printWorstKernels(llvm::ArrayRef<Kernel> kernels, llvm::raw_ostream &out);

void printChanges(const Diff &baseline, llvm::raw_ostream &out);

} // namespace cuspill
