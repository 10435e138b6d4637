// nvcc computes `base + constant` again in a loop, where LLVM would keep each such value in a
// register across it.
#pragma once

#include <llvm/IR/PassManager.h>

namespace cuspill {

/// Moves those values to their uses in loops, if that leaves one base in place of several of them.
struct Rematerialise : llvm::PassInfoMixin<Rematerialise> {
  static llvm::PreservedAnalyses run(llvm::Function &function,
                                     llvm::FunctionAnalysisManager &analyses);
};

} // namespace cuspill
