// Unrolls loops where and as far as nvcc does. LLVM's own choices differ in most loops with a
// run-time trip count, and each copy of a load that ptxas can hoist costs registers.
#pragma once

#include <llvm/IR/PassManager.h>

namespace cuspill {

/// A declaration with this attribute counts as that many instructions in a loop's size.
constexpr const char *inlinedSizeAttribute = "cuspill-inlined-size";

struct UnrollLikeNvcc : llvm::PassInfoMixin<UnrollLikeNvcc> {
  enum class Stage : uint8_t {
    /// Only the loops that then cease to be loops.
    Full,
    /// The loops that are left. It must run only once.
    Partial,
  };
  Stage stage = Stage::Full;

  explicit UnrollLikeNvcc(Stage stage) : stage(stage) {}
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &analyses) const;
};

} // namespace cuspill
