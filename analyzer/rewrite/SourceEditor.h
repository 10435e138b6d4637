// What the rules share: SourceEditor turns AST locations into text edits, and forEachStatement()
// walks a function's body.
#pragma once

#include "model/Rewrite.h"

#include <clang/Basic/SourceLocation.h>

#include <optional>

namespace clang {
class ASTContext;
class FunctionDecl;
class Stmt;
} // namespace clang

namespace cuspill {

/// A run of a source file's own text.
struct TextSpan {
  clang::SourceLocation start;
  /// It points into the file's buffer.
  StringRef text;
};

/// A method returns nothing where the text cannot be edited: in a macro, or in a library's header.
class SourceEditor {
public:
  SourceEditor(const clang::ASTContext &ast, const PathContext &paths);

  /// The result is unknown in a macro, in a library, and after a #line directive.
  Location at(clang::SourceLocation place) const;
  std::optional<TextSpan> spanOf(clang::SourceRange tokens) const;
  std::optional<std::string> textOf(clang::SourceRange tokens) const;
  /// The blanks with which the location's line starts.
  std::string indentOf(clang::SourceLocation place) const;
  StringRef lineOf(clang::SourceLocation place) const;

  /// The tokens must be on one line.
  std::optional<Fix::Edit> replace(clang::SourceRange tokens, std::string text) const;
  std::optional<Fix::Edit> before(clang::SourceRange tokens, std::string text) const;
  std::optional<Fix::Edit> after(clang::SourceRange tokens, std::string text) const;
  /// Puts the pragma before the function's loop, or in place of the one at `present` if that is
  /// valid.
  std::optional<Fix::Edit> pragma(const clang::FunctionDecl &function, const clang::Stmt &loop,
                                  clang::SourceLocation present, const std::string &text) const;
  /// Inserts an attribute into the function's definition, for the device side only.
  std::optional<Fix::Edit> attribute(const clang::FunctionDecl &function, StringRef text) const;

  /// Replaces a span, which may have several lines. The result is empty if that is not possible.
  std::vector<Fix::Edit> replace(const TextSpan &span, const std::string &text) const;
  /// The same for the device side only. The host side keeps the span's text.
  std::vector<Fix::Edit> replaceOnDevice(const TextSpan &span, const std::string &text) const;

  /// A rewrite that is one edit and keeps the program's meaning. `about` is its loop or call.
  std::optional<Rewrite> singleEdit(Rewrite::Kind kind, std::string title,
                                    const std::optional<Fix::Edit> &edit,
                                    clang::SourceRange about) const;

  const clang::ASTContext &ast;
  const clang::SourceManager &sources;

private:
  clang::CharSourceRange inFile(clang::SourceRange tokens) const;
  /// Opens a branch for the device side at that place, on a line of its own.
  std::string onDevice(clang::SourceLocation place, StringRef text) const;

  const PathContext &paths;
};

/// Whether the host side may compile the function too. Such code is changed only under
/// `#ifdef __CUDA_ARCH__`, since this parse does not show what the host's compiler makes of it.
bool mayRunOnHost(const clang::FunctionDecl &function);

/// Keeps the first of equal edits. The instantiations of a template repeat each other's.
std::vector<Fix::Edit> withoutDuplicates(std::vector<Fix::Edit> edits);

/// A statement and those that enclose it, from the outermost to the statement itself.
using StatementPath = llvm::ArrayRef<const clang::Stmt *>;

/// A lambda is a function of its own, so most walks skip it.
enum class Lambdas : uint8_t { Skip, Enter };

/// Visits a statement and its descendants in pre-order.
void forEachStatement(const clang::Stmt *root, llvm::function_ref<void(StatementPath)> visit,
                      Lambdas lambdas = Lambdas::Skip);

/// The location of a loop's unroll pragma, which is invalid if the loop has none.
clang::SourceLocation unrollPragmaOf(StatementPath loop);

} // namespace cuspill
