#include "rewrite/SourceEditor.h"

#include "frontend/Locations.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <set>

namespace cuspill {
namespace {

void descend(std::vector<const clang::Stmt *> &path,
             llvm::function_ref<void(StatementPath)> visit) {
  if (path.back() != nullptr && !llvm::isa<clang::LambdaExpr>(path.back())) {
    visit(path);
    for (const clang::Stmt *child : path.back()->children()) {
      path.push_back(child);
      descend(path, visit);
    }
  }
  path.pop_back();
}

} // namespace

SourceEditor::SourceEditor(const clang::ASTContext &ast, const PathContext &paths)
    : ast(ast), sources(ast.getSourceManager()), paths(paths) {}

Location SourceEditor::at(clang::SourceLocation place) const {
  if (place.isInvalid() || !place.isFileID() ||
      sources.getPresumedLineNumber(place) != sources.getSpellingLineNumber(place))
    return {};
  const Location location = locationOf(place, sources, paths);
  return location.library ? Location{} : location;
}

clang::CharSourceRange SourceEditor::inFile(clang::SourceRange tokens) const {
  // A macro's argument is not edited, since the macro may expand it twice or stringify it.
  if (sources.isMacroArgExpansion(tokens.getBegin()))
    return {};
  return clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(tokens), sources,
                                         ast.getLangOpts());
}

std::optional<std::string> SourceEditor::textOf(clang::SourceRange tokens) const {
  const clang::CharSourceRange range = inFile(tokens);
  if (range.isInvalid())
    return std::nullopt;
  return clang::Lexer::getSourceText(range, sources, ast.getLangOpts()).str();
}

StringRef SourceEditor::lineOf(clang::SourceLocation place) const {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(place);
  const StringRef text = sources.getBufferData(file);
  return text.slice(text.take_front(offset).rfind('\n') + 1, text.find_first_of("\r\n", offset));
}

std::string SourceEditor::indentOf(clang::SourceLocation place) const {
  return lineOf(place).take_while([](char c) { return c == ' ' || c == '\t'; }).str();
}

std::optional<Fix::Edit> SourceEditor::replace(clang::SourceRange tokens, std::string text) const {
  const Location start = at(inFile(tokens).getBegin());
  const Location end = at(inFile(tokens).getEnd());
  if (!start.known() || !start.sameLine(end))
    return std::nullopt;
  return Fix::Edit{start, end.column - start.column, std::move(text)};
}

std::optional<Fix::Edit> SourceEditor::before(clang::SourceRange tokens, std::string text) const {
  const Location start = at(inFile(tokens).getBegin());
  return start.known() ? std::optional(Fix::Edit{start, 0, std::move(text)}) : std::nullopt;
}

std::optional<Fix::Edit> SourceEditor::after(clang::SourceRange tokens, std::string text) const {
  const Location end = at(inFile(tokens).getEnd());
  return end.known() ? std::optional(Fix::Edit{end, 0, std::move(text)}) : std::nullopt;
}

std::optional<Fix::Edit> SourceEditor::pragma(const clang::Stmt &loop,
                                              clang::SourceLocation present,
                                              const std::string &text) const {
  Location place = at(present.isValid() ? present : loop.getBeginLoc());
  if (!place.known())
    return std::nullopt;
  if (present.isValid()) {
    const StringRef line = lineOf(present).split("//").first.rtrim();
    if (!line.ltrim().starts_with("#") || line.ends_with("\\"))
      return std::nullopt;
    place.column = line.find('#') + 1;
    return Fix::Edit{place, static_cast<unsigned>(line.ltrim().size()), "#pragma " + text};
  }
  if (const std::string indent = indentOf(loop.getBeginLoc()); indent.size() + 1 == place.column)
    return Fix::Edit{place, 0, formatted("#pragma {0}\n{1}", text, indent)};
  return Fix::Edit{place, 0, formatted("_Pragma(\"{0}\") ", text)};
}

std::optional<Rewrite> SourceEditor::singleEdit(Rewrite::Kind kind, std::string title,
                                                const std::optional<Fix::Edit> &edit,
                                                clang::SourceRange about) const {
  if (!edit)
    return std::nullopt;
  return Rewrite{.kind = kind,
                 .fix = {std::move(title), {*edit}},
                 .about = at(about.getBegin()),
                 .lastLine = sources.getExpansionLineNumber(about.getEnd())};
}

std::vector<Fix::Edit> withoutDuplicates(std::vector<Fix::Edit> edits) {
  std::set<Fix::Edit> seen;
  llvm::erase_if(edits, [&](const Fix::Edit &edit) { return !seen.insert(edit).second; });
  return edits;
}

void forEachStatement(const clang::Stmt *root, llvm::function_ref<void(StatementPath)> visit) {
  std::vector<const clang::Stmt *> path{root};
  descend(path, visit);
}

clang::SourceLocation unrollPragmaOf(StatementPath loop) {
  if (const auto *marked = llvm::dyn_cast<clang::AttributedStmt>(loop.drop_back().back()))
    for (const clang::Attr *attribute : marked->getAttrs())
      if (llvm::isa<clang::LoopHintAttr>(attribute))
        return attribute->getLocation();
  return {};
}

} // namespace cuspill
