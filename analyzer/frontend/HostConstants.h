// Evaluates expressions in host code whose value never changes, even if C++ does not call them
// constant. It sees through local variables that are initialised once and then only read. Start at
// HostConstants.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
class Stmt;
class VarDecl;
} // namespace clang

namespace cuspill {

/// Whether every use under the statement loads the variable, or a part of it, or views it as const.
bool isOnlyRead(const clang::VarDecl &variable, const clang::Stmt *statement);

/// Each method returns nothing if the value may vary. `depth` counts its own recursion.
class HostConstants {
public:
  explicit HostConstants(const clang::ASTContext &ast) : ast(ast) {}

  std::optional<int64_t> integer(const clang::Expr *expression, unsigned depth = 0) const;
  std::optional<std::array<int64_t, 3>> dim3(const clang::Expr *expression,
                                             unsigned depth = 0) const;
  /// The kernel that an expression names, or null.
  const clang::FunctionDecl *kernel(const clang::Expr *expression, unsigned depth = 0) const;

private:
  const clang::ASTContext &ast;
};

} // namespace cuspill
