#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseSet.h>

#include <vector>

namespace clang {
class Preprocessor;
class Stmt;
} // namespace clang

namespace cuspill {

/// The stretches of source that a condition on __CUDA_ARCH__ governs. The host's compiler reads
/// them otherwise than the device's, which is the only one that cuspill has.
class ArchConditions {
public:
  /// It must outlive the preprocessor's run.
  void watch(clang::Preprocessor &preprocessor);

  /// Whether the statement, or a macro, constant or function that it uses, is spelt in one.
  bool affect(const clang::Stmt *statement) const;

private:
  class Watcher;
  bool affect(const clang::Stmt *statement, llvm::DenseSet<const clang::Stmt *> &seen) const;
  bool govern(clang::SourceLocation place) const;

  const clang::SourceManager *sources = nullptr;
  std::vector<clang::SourceRange> stretches;
};

} // namespace cuspill
