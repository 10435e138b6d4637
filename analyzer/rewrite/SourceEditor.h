#pragma once

#include "model/Rewrite.h"

#include <clang/AST/ASTContext.h>

namespace cuspill {

/// Makes edits from places in the AST. Each is absent unless the author has written that very text.
class SourceEditor {
public:
  SourceEditor(const clang::ASTContext &ast, const PathContext &paths)
      : ast(ast), sources(ast.getSourceManager()), paths(paths) {}

  /// Unknown in a macro or a library.
  Location at(clang::SourceLocation place) const;
  std::optional<std::string> textOf(clang::SourceRange tokens) const;
  /// The blanks with which the place's line starts.
  std::string indentOf(clang::SourceLocation place) const;
  StringRef lineOf(clang::SourceLocation place) const;

  /// The tokens must be on one line.
  std::optional<Fix::Edit> replace(clang::SourceRange tokens, std::string text) const;
  std::optional<Fix::Edit> before(clang::SourceRange tokens, std::string text) const;
  std::optional<Fix::Edit> after(clang::SourceRange tokens, std::string text) const;
  /// Gives a loop that pragma, in place of the one at `present` if that is valid.
  std::optional<Fix::Edit> pragma(const clang::Stmt &loop, clang::SourceLocation present,
                                  const std::string &text) const;

  const clang::ASTContext &ast;
  const clang::SourceManager &sources;

private:
  clang::CharSourceRange inFile(clang::SourceRange tokens) const;

  const PathContext &paths;
};

/// The statements around one, the outermost first, with itself last.
using Ancestry = llvm::ArrayRef<const clang::Stmt *>;

/// Visits a statement and all in it but lambdas, which are functions of their own.
void forEachStatement(const clang::Stmt *root, llvm::function_ref<void(Ancestry)> visit);

/// Where the unroll pragma of the last statement is; invalid if it has none.
clang::SourceLocation unrollPragmaOf(Ancestry loop);

} // namespace cuspill
