// The rules that propose rewrites, and the sites that they look at. A rule reads one site and
// returns at most one rewrite. To add one, write it in a file of its own, declare it here, and add
// it to the table `rules` in FindRewrites.cpp. Its parameter's type decides where it is tried.
#pragma once

#include "model/Readings.h"
#include "rewrite/IndexedArrays.h"
#include "rewrite/SourceEditor.h"

namespace clang {
class CallExpr;
} // namespace clang

namespace cuspill {

/// A `for` or `while` loop.
struct LoopSite {
  const clang::FunctionDecl &function;
  const clang::Stmt &loop;
  /// The location of its unroll pragma, which is invalid if it has none.
  clang::SourceLocation pragma;
  /// The text after "unroll" in that pragma. It is empty for a bare `#pragma unroll`.
  std::optional<StringRef> unrollFactor;
  /// How a title refers to it: "the loop at line 12".
  std::string name;
};

/// A call of a function that is defined in user code and is not a member operator.
struct CallSite {
  const clang::CallExpr &call;
  /// The callee's definition.
  const clang::FunctionDecl &callee;
  /// Whether the call is inside an `if` or a `switch`.
  bool conditional;
};

/// Several arrays of one function. Those that share an index can only leave memory together.
struct ArraysSite {
  llvm::ArrayRef<IndexedArray> arrays;
};

/// A whole kernel.
struct KernelSite {
  /// The kernel as it is written: for an instantiation, the template's pattern.
  const clang::FunctionDecl &written;
  /// The definitions of the kernel and of every function in user code that it reaches.
  llvm::ArrayRef<const clang::FunctionDecl *> functions;
};

/// The definition of the call's direct callee if that is in user code, and otherwise null.
const clang::FunctionDecl *userDefinedCallee(const clang::CallExpr &call,
                                             const SourceEditor &editor);

std::optional<Rewrite> proposeNoUnroll(const LoopSite &site, const SourceEditor &editor);
std::optional<Rewrite> proposeUnrollByTwo(const LoopSite &site, const SourceEditor &editor);
std::optional<Rewrite> proposeUnrollByFour(const LoopSite &site, const SourceEditor &editor);
std::optional<Rewrite> proposeUnrollFully(const LoopSite &site, const SourceEditor &editor);

std::optional<Rewrite> proposeInline(const CallSite &site, const SourceEditor &editor);
std::optional<Rewrite> proposeOutOfLine(const CallSite &site, const SourceEditor &editor);

std::optional<Rewrite> proposeSelects(const IndexedArray &array, const SourceEditor &editor);
std::optional<Rewrite> proposeJointSelects(const ArraysSite &site, const SourceEditor &editor);
std::optional<Rewrite> proposeConstantBound(const IndexedArray &array, const SourceEditor &editor);

std::optional<Rewrite> proposeFloatLiterals(const KernelSite &site, const SourceEditor &editor);
std::optional<Rewrite> proposeFastIntrinsics(const KernelSite &site, const SourceEditor &editor);
std::optional<Rewrite> proposeNarrowIndices(const KernelSite &site, const SourceEditor &editor);
std::optional<Rewrite> proposeRestrict(const KernelSite &site, const SourceEditor &editor);

/// What the two index rewrites would make of one access, in one instantiation.
Reading readingForSelects(const IndexedArray &array, const ArrayAccess &access,
                          const SourceEditor &editor);
Reading readingForConstantBound(const IndexedArray &array, const ArrayAccess &access,
                                const SourceEditor &editor);

} // namespace cuspill
