// Inlines a callee, by removing its `__noinline__` or by declaring it `__forceinline__`.
#include "rewrite/Rules.h"

#include "rewrite/Fixes.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

namespace cuspill {

Fix inliningFix(const clang::FunctionDecl &function, const SourceEditor &editor) {
  constexpr StringRef keyword = "__noinline__ ";
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const clang::SourceManager &sources = editor.sources;
  Fix fix{formatted("Remove __noinline__ from '{0}'", function.getNameAsString())};
  for (const clang::FunctionDecl *declaration : (pattern ? *pattern : function).redecls())
    for (const auto *attribute : declaration->specific_attrs<clang::NoInlineAttr>()) {
      if (attribute->isInherited())
        continue;
      const clang::SourceLocation place = sources.getExpansionLoc(attribute->getLocation());
      const Location start = editor.at(place);
      if (!start.known() || !StringRef(sources.getCharacterData(place)).starts_with(keyword))
        return {};
      fix.edits.push_back({start, keyword.size(), ""});
    }
  llvm::sort(fix.edits);
  return fix.edits.empty() ? Fix{} : fix;
}

std::optional<Rewrite> proposeInline(const CallSite &site, const SourceEditor &editor) {
  const clang::FunctionDecl &callee = site.callee;
  if (callee.hasAttr<clang::NoInlineAttr>())
    return Rewrite{.kind = Rewrite::Kind::Inline,
                   .fix = inliningFix(callee, editor),
                   .about = editor.at(site.call.getBeginLoc())};
  // Another file may link to a function that is not inline, and would no longer find it.
  const bool isRelocatable = editor.ast.getLangOpts().GPURelocatableDeviceCode;
  if (callee.hasAttr<clang::AlwaysInlineAttr>() ||
      (isRelocatable && callee.isExternallyVisible() && !callee.isInlined()))
    return std::nullopt;
  // __forceinline__ expands to `inline` too, which must not appear twice.
  const char *attribute = callee.isInlineSpecified() || mayRunOnHost(callee)
                              ? "__attribute__((always_inline))"
                              : "__forceinline__";
  return editor.singleEdit(Rewrite::Kind::Inline,
                           formatted("Declare '{0}' __forceinline__", callee.getNameAsString()),
                           editor.attribute(callee, attribute), site.call.getSourceRange());
}

} // namespace cuspill
