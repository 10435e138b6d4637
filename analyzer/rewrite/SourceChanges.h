// The entry point of this component: everything that the AST shows about how a file's kernels could
// be changed, as plain values that outlive the AST. Start at findSourceChanges().
#pragma once

#include "frontend/DeviceFunction.h"
#include "model/Estimate.h"
#include "model/Readings.h"

#include <llvm/ADT/StringMap.h>

namespace clang {
class ASTContext;
} // namespace clang

namespace cuspill {

struct SourceChanges {
  struct ForKernel {
    /// Where __launch_bounds__ can be inserted, as in EstimatedKernel.
    Location roomForBounds;
    /// A __grid_constant__ fix for each parameter, by its position from 1. Most are empty.
    std::vector<Fix> parameterFixes;
    Rewrites rewrites;
  };
  /// The key is the kernel's symbol.
  llvm::StringMap<ForKernel> kernels;
  /// The key is the name of a __noinline__ function.
  llvm::StringMap<Fix> inliningFixes;
  Readings readings;

  /// Moves a kernel's changes into it. Its estimate must be set, since each variable's fix depends
  /// on why that variable is in memory.
  void attachTo(EstimatedKernel &kernel);
};

/// The fixes are always found. The rewrites and the readings take longer, and are found only if
/// `withRewrites`.
SourceChanges findSourceChanges(clang::ASTContext &ast, llvm::ArrayRef<DeviceFunction> functions,
                                const PathContext &paths, bool withRewrites);

} // namespace cuspill
