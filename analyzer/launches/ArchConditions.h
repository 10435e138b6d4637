// Tracks the source that the host compiler may read in another way than this parse: whatever is
// under a condition on __CUDA_ARCH__, on __NVCC__, or on a macro that depends on one of them. Start
// at ArchConditions::watch().
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

#include <vector>

namespace clang {
class Decl;
class Expr;
class Preprocessor;
class Stmt;
} // namespace clang

namespace cuspill {

class ArchConditions {
public:
  /// Starts recording. This object must outlive the preprocessor's run. In a parse of the host
  /// side, __CUDA_ARCH__ is as the host compiler has it.
  void watch(clang::Preprocessor &preprocessor);

  /// Whether the place is under such a condition, or in the expansion of such a macro.
  bool contains(clang::SourceLocation place) const;
  /// Whether the statement, or a constant, type or function that it uses, is.
  bool affect(const clang::Stmt *statement) const;
  /// Whether the template arguments or the qualifier with which a callee is named are.
  bool affectArguments(const clang::Expr &callee) const;

  /// The identifiers in the branches that the parse skipped between two places of one file.
  llvm::StringSet<> wordsSkipped(clang::SourceLocation from, clang::SourceLocation to) const;
  /// Those of all skipped branches outside system headers. "<<<" counts as a word.
  const llvm::StringSet<> &wordsSkipped() const { return skippedInProject; }

private:
  class Watcher;
  class Finder;
  /// Pairs of offsets in each file.
  using Regions = llvm::DenseMap<clang::FileID, std::vector<std::pair<unsigned, unsigned>>>;

  const clang::SourceManager *sources = nullptr;
  Regions regions;
  Regions skipped;
  llvm::StringSet<> skippedInProject;
  mutable llvm::DenseMap<const void *, bool> affected;
};

} // namespace cuspill
