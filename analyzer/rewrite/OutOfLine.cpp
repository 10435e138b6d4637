// Declares a conditionally called function `__noinline__`, so that its values do not add to the
// pressure on the path that skips it.
#include "rewrite/Rules.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

namespace cuspill {

std::optional<Rewrite> proposeOutOfLine(const CallSite &site, const SourceEditor &editor) {
  // A callee with fewer lines after its name is not worth the cost of a call.
  constexpr unsigned minLines = 4;
  const clang::FunctionDecl &callee = site.callee;
  if (!site.conditional || callee.hasAttr<clang::NoInlineAttr>() ||
      editor.sources.getExpansionLineNumber(callee.getEndLoc()) <
          editor.at(callee.getLocation()).line + minLines)
    return std::nullopt;
  std::optional<Fix::Edit> edit;
  if (const auto *forced = callee.getAttr<clang::AlwaysInlineAttr>()) {
    const clang::SourceLocation keyword = editor.sources.getExpansionLoc(forced->getLocation());
    if (editor.textOf(keyword) == "__forceinline__" && !mayRunOnHost(callee))
      edit = editor.replace(keyword, "inline __noinline__");
  } else {
    edit = editor.attribute(callee, "__noinline__");
  }
  return editor.singleEdit(
      Rewrite::Kind::OutOfLine,
      formatted("Declare '{0}', which is called under a condition, __noinline__",
                callee.getNameAsString()),
      edit, site.call.getSourceRange());
}

} // namespace cuspill
