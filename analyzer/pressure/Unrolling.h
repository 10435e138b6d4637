// nvcc fully unrolls a much larger loop than usual if that makes the indices of a local array
// constant. The pass UnrollForArrays marks such loops so that LLVM's unroller does the same.
#pragma once

#include <llvm/Transforms/Scalar/LoopPassManager.h>

namespace cuspill {

struct UnrollForArrays : llvm::PassInfoMixin<UnrollForArrays> {
  static llvm::PreservedAnalyses run(llvm::Loop &loop, llvm::LoopAnalysisManager &,
                                     llvm::LoopStandardAnalysisResults &results,
                                     llvm::LPMUpdater &);
};

} // namespace cuspill
