// Simplifies two kinds of address as nvcc does and LLVM does not.
#pragma once

#include <llvm/IR/PassManager.h>

namespace cuspill {

/// Tensor-core code converts a pointer to a shared-memory offset for each ldmatrix or cp.async.
/// This pass converts only the base and adds to that, so that the offsets need no register each. It
/// also removes a run-time index from a local array of one element.
struct SimplifyAddresses : llvm::PassInfoMixin<SimplifyAddresses> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace cuspill
