// Finds the local arrays that a function indexes at run time, even after unrolling, which keeps
// them in local memory. Start at findIndexedArrays().
#pragma once

#include "rewrite/SourceEditor.h"

namespace clang {
class ArraySubscriptExpr;
class Expr;
class FunctionDecl;
class VarDecl;
} // namespace clang

namespace cuspill {

/// A subscript, with any member accesses and subscripts that are applied to
/// its result, as in `a[i].x`.
struct ArrayAccess {
  /// The statements from the function's body down to the whole access.
  std::vector<const clang::Stmt *> path;
  const clang::ArraySubscriptExpr *indexed = nullptr;

  const clang::Expr &whole() const;
  /// Where a premise about it is.
  Location place(const SourceEditor &editor) const;
};

/// A local variable or parameter that is an array, or contains one, and its accesses.
struct IndexedArray {
  const clang::FunctionDecl *function = nullptr;
  const clang::VarDecl *variable = nullptr;
  std::vector<ArrayAccess> accesses;
  /// As escapes() gives it.
  bool escapes = true;

  /// What either index rewrite needs if it escapes. Otherwise the text is empty.
  Promise promise() const;
};

enum class Subscripts : uint8_t { RunTime, All };

/// The arrays are in the order of their first such access.
std::vector<IndexedArray> findIndexedArrays(const clang::FunctionDecl &function, Subscripts which);

/// Source text that takes the length of the subscripted array from its type, and names nothing but
/// the variable. Returns nothing if the array is too long to keep in registers.
std::optional<std::string> extentOf(const clang::ArraySubscriptExpr &element,
                                    const clang::ASTContext &ast);

/// The variable that the expression refers to, through parentheses and implicit casts, or null.
const clang::VarDecl *referencedVariable(const clang::Expr *expression);

/// The one variable that a `for` loop with a condition and an increment declares; otherwise null.
const clang::VarDecl *counterOf(const clang::Stmt *statement);

} // namespace cuspill
