// Which functions and variables the code of a declaration refers to. Start at References::of().
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <vector>

namespace clang {
class Decl;
class Expr;
} // namespace clang

namespace cuspill {

struct CodeReference {
  /// The definition of a function, or of a variable that is not local, if there is one.
  const clang::Decl *target = nullptr;
  /// The call, if the reference is its callee or one of its arguments.
  const clang::Expr *site = nullptr;
};

/// A function's body, or a variable's initialiser. A lambda's body is a function of its own.
struct CodeOutline {
  std::vector<CodeReference> references;
  unsigned statements = 0;
  unsigned nodes = 0;
  /// It does floating-point arithmetic, or declares an array or a large struct that is not static.
  bool computes = false;
  /// Clang has rejected a part of it, or something that it uses.
  bool hasErrors = false;
};

class References {
public:
  /// The result lives as long as this object.
  const CodeOutline &of(const clang::Decl &declaration);

private:
  llvm::DenseMap<const clang::Decl *, const CodeOutline *> known;
  std::deque<CodeOutline> outlines;
};

/// The declaration that a CodeReference would have as its target.
const clang::Decl *definitionOf(const clang::Decl &declaration);

} // namespace cuspill
