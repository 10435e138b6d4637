#include "rewrite/SourceEditor.h"

#include "frontend/Locations.h"
#include "launches/LaunchGraph.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <clang/AST/ASTLambda.h>
#include <set>

namespace cuspill {
namespace {

void descend(std::vector<const clang::Stmt *> &path, llvm::function_ref<void(StatementPath)> visit,
             Lambdas lambdas) {
  if (path.back() != nullptr &&
      (lambdas == Lambdas::Enter || !llvm::isa<clang::LambdaExpr>(path.back()))) {
    visit(path);
    for (const clang::Stmt *child : path.back()->children()) {
      path.push_back(child);
      descend(path, visit, lambdas);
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

std::optional<TextSpan> SourceEditor::spanOf(clang::SourceRange tokens) const {
  const clang::CharSourceRange range = inFile(tokens);
  if (range.isInvalid())
    return std::nullopt;
  return TextSpan{range.getBegin(), clang::Lexer::getSourceText(range, sources, ast.getLangOpts())};
}

std::optional<std::string> SourceEditor::textOf(clang::SourceRange tokens) const {
  const auto span = spanOf(tokens);
  return span ? std::optional(span->text.str()) : std::nullopt;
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

std::optional<Fix::Edit> SourceEditor::pragma(const clang::FunctionDecl &function,
                                              const clang::Stmt &loop,
                                              clang::SourceLocation present,
                                              const std::string &text) const {
  Location place = at(present.isValid() ? present : loop.getBeginLoc());
  if (!place.known())
    return std::nullopt;
  if (present.isValid()) {
    const StringRef line = lineOf(present).split("//").first.rtrim();
    if (!line.ltrim().starts_with("#") || line.ends_with("\\") || line.contains("/*"))
      return std::nullopt;
    place.column = line.find('#') + 1;
    return Fix::Edit{place, static_cast<unsigned>(line.ltrim().size()), "#pragma " + text};
  }
  const std::string indent = indentOf(loop.getBeginLoc());
  if (mayRunOnHost(function)) // GCC warns of an unroll pragma.
    return Fix::Edit{
        place, 0,
        formatted("{0}#endif\n{1}", onDevice(loop.getBeginLoc(), "#pragma " + text), indent)};
  if (indent.size() + 1 == place.column)
    return Fix::Edit{place, 0, formatted("#pragma {0}\n{1}", text, indent)};
  return Fix::Edit{place, 0, formatted("_Pragma(\"{0}\") ", text)};
}

std::optional<Fix::Edit> SourceEditor::attribute(const clang::FunctionDecl &function,
                                                 StringRef text) const {
  const clang::SourceLocation place = function.getTypeSpecStartLoc();
  return before(place, mayRunOnHost(function)
                           ? formatted("{0}#endif\n{1}", onDevice(place, text), indentOf(place))
                           : text.str() + " ");
}

std::string SourceEditor::onDevice(clang::SourceLocation place, StringRef text) const {
  const std::string indent = indentOf(place);
  return formatted("{0}#ifdef __CUDA_ARCH__\n{1}{2}\n{1}",
                   indent.size() + 1 == at(place).column ? "" : "\n" + indent, indent, text);
}

std::vector<Fix::Edit> SourceEditor::replace(const TextSpan &span, const std::string &text) const {
  std::vector<Fix::Edit> edits;
  for (const StringRef line : linesOf(span.text)) {
    const Location start =
        at(span.start.getLocWithOffset(static_cast<int>(line.data() - span.text.data())));
    if (!start.known())
      return {};
    if (!line.empty())
      edits.push_back({start, static_cast<unsigned>(line.size()), edits.empty() ? text : ""});
  }
  return edits;
}

std::vector<Fix::Edit> SourceEditor::replaceOnDevice(const TextSpan &span,
                                                     const std::string &text) const {
  const clang::SourceLocation end = span.start.getLocWithOffset(static_cast<int>(span.text.size()));
  if (!at(span.start).known() || !at(end).known())
    return {};
  const std::string indent = "\n" + indentOf(span.start);
  const bool endsLine = lineOf(end).substr(at(end).column - 1).trim().empty();
  return {{at(span.start), 0, onDevice(span.start, text) + "#else" + indent},
          {at(end), 0, indent + "#endif" + (endsLine ? "" : indent)}};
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

bool mayRunOnHost(const clang::FunctionDecl &function) {
  const auto isExplicit = [](const clang::Attr *attribute) {
    return attribute != nullptr && !attribute->isImplicit();
  };
  if (!clang::isLambdaCallOperator(&function) ||
      isExplicit(function.getAttr<clang::CUDAHostAttr>()))
    return runsOnHost(function);
  // Clang takes a lambda to run on both sides, and nvcc where the function around it does.
  const auto *outer = llvm::dyn_cast<clang::FunctionDecl>(function.getParent()->getParent());
  return !isExplicit(function.getAttr<clang::CUDADeviceAttr>()) &&
         (outer == nullptr || mayRunOnHost(*outer));
}

void forEachStatement(const clang::Stmt *root, llvm::function_ref<void(StatementPath)> visit,
                      Lambdas lambdas) {
  std::vector<const clang::Stmt *> path{root};
  descend(path, visit, lambdas);
}

clang::SourceLocation unrollPragmaOf(StatementPath loop) {
  if (const auto *marked = llvm::dyn_cast<clang::AttributedStmt>(loop.drop_back().back()))
    for (const clang::Attr *attribute : marked->getAttrs())
      if (llvm::isa<clang::LoopHintAttr>(attribute))
        return attribute->getLocation();
  return {};
}

} // namespace cuspill
