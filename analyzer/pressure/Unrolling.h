#pragma once

#include <llvm/Transforms/Scalar/LoopPassManager.h>

namespace cuspill {

/// nvcc unrolls a much larger loop than it otherwise would if that makes the indices of a local
/// array constant. This asks LLVM's unroller to do the same.
struct UnrollForArrays : llvm::PassInfoMixin<UnrollForArrays> {
  static llvm::PreservedAnalyses run(llvm::Loop &loop, llvm::LoopAnalysisManager &,
                                     llvm::LoopStandardAnalysisResults &results,
                                     llvm::LPMUpdater &);
};

} // namespace cuspill
