// Numbers the variables and functions of an outline, and finds the variable behind an expression.
// See OutlineVariables.
#pragma once

#include "model/Outline.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

#include <map>

namespace clang {
class ASTContext;
class CallExpr;
class Expr;
class FunctionDecl;
class QualType;
class VarDecl;
} // namespace clang

namespace cuspill {

class OutlineVariables {
public:
  OutlineVariables(const clang::ASTContext &ast, const PathContext &paths, Outline &outline)
      : ast(ast), paths(paths), outline(outline) {}

  /// As locationOf(), but each file's path is resolved only once.
  Location locate(clang::SourceLocation place);

  /// The function's index in the outline, where it is added if need be. Absent for a function that
  /// is a library's, is made by the compiler, or has no body.
  std::optional<unsigned> indexOf(const clang::FunctionDecl *function);
  OutlineOperand operandFor(const clang::VarDecl &variable);

  /// What an lvalue is a part of. Local references and pointers to locals are looked through.
  OutlineOperand objectOf(const clang::Expr *lvalue);
  /// What a pointer points into.
  OutlineOperand targetOf(const clang::Expr *pointer);
  OutlineOperand thisObject();

  /// The function whose body is being read. It decides what `this` is.
  const clang::FunctionDecl *current = nullptr;

private:
  OutlineOperand resultOf(const clang::CallExpr &call);
  unsigned add(OutlineVariable variable, clang::QualType type);

  const clang::ASTContext &ast;
  const PathContext &paths;
  Outline &outline;
  llvm::DenseMap<const char *, Location> files;
  llvm::DenseMap<clang::SourceLocation, unsigned> functions;
  llvm::DenseMap<const clang::VarDecl *, OutlineOperand> declared;
  /// Instantiations share a variable. The elements of a parameter pack differ only in position.
  std::map<std::tuple<Location, std::string, unsigned>, unsigned> written;
};

} // namespace cuspill
