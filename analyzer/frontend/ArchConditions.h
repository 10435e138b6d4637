// Tracks the regions of source that are under a preprocessor condition on __CUDA_ARCH__. cuspill
// parses only the device side, so what it sees there may not be what the host compiler sees. Start
// at ArchConditions::affect().
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseSet.h>

#include <vector>

namespace clang {
class Preprocessor;
class Stmt;
} // namespace clang

namespace cuspill {

class ArchConditions {
public:
  /// Starts recording the regions. This object must outlive the preprocessor's run.
  void watch(clang::Preprocessor &preprocessor);

  /// Whether the statement, or a macro, constant or function that it uses, is in such a region.
  bool affect(const clang::Stmt *statement) const;

private:
  class Watcher;
  bool affect(const clang::Stmt *statement, llvm::DenseSet<const clang::Stmt *> &seen) const;
  bool contains(clang::SourceLocation place) const;

  const clang::SourceManager *sources = nullptr;
  std::vector<clang::SourceRange> regions;
};

} // namespace cuspill
