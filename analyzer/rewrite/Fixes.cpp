#include "rewrite/Fixes.h"

#include "frontend/HostConstants.h"
#include "rewrite/SourceEditor.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

namespace cuspill {
namespace {

Location editable(clang::SourceLocation place, const clang::Decl &declaration,
                  const PathContext &paths) {
  return SourceEditor(declaration.getASTContext(), paths).at(place);
}

/// An explicit instantiation would have to repeat the annotation, and another instantiation may
/// write to what this one only reads.
bool allInstancesOnlyRead(const clang::FunctionDecl &kernel, unsigned index) {
  const auto reads = [&](const clang::FunctionDecl *instance) {
    const clang::CXXRecordDecl *type =
        instance->getParamDecl(index)->getType()->getAsCXXRecordDecl();
    return !clang::isTemplateExplicitInstantiationOrSpecialization(
               instance->getTemplateSpecializationKind()) &&
           (type == nullptr || !type->hasMutableFields()) &&
           isOnlyRead(*instance->getParamDecl(index), instance->getBody());
  };
  const clang::FunctionTemplateDecl *primary = kernel.getPrimaryTemplate();
  return primary ? llvm::all_of(primary->specializations(), reads) : reads(&kernel);
}

} // namespace

Fix gridConstantFix(const clang::FunctionDecl &kernel, unsigned parameter,
                    const PathContext &paths) {
  const clang::FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
  const clang::FunctionDecl &written = pattern ? *pattern : kernel;
  const unsigned index = parameter - 1;
  if (llvm::any_of(written.parameters(), std::mem_fn(&clang::ParmVarDecl::isParameterPack)) ||
      index >= written.getNumParams() || !kernel.getParamDecl(index)->getType()->isRecordType() ||
      !allInstancesOnlyRead(kernel, index))
    return {};
  Fix fix{
      formatted("Declare '{0}' const __grid_constant__", written.getParamDecl(index)->getName())};
  for (const clang::FunctionDecl *declaration : written.redecls()) {
    const clang::ParmVarDecl &declared = *declaration->getParamDecl(index);
    const Location start = editable(declared.getBeginLoc(), declared, paths);
    if (!start.known())
      return {};
    fix.edits.push_back({start, 0,
                         declared.getType().isConstQualified() ? "__grid_constant__ "
                                                               : "const __grid_constant__ "});
  }
  llvm::sort(fix.edits);
  return fix;
}

Fix inliningFix(const clang::FunctionDecl &function, const PathContext &paths) {
  constexpr StringRef keyword = "__noinline__ ";
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const clang::SourceManager &sources = function.getASTContext().getSourceManager();
  Fix fix{formatted("Remove __noinline__ from '{0}'", function.getNameAsString())};
  for (const clang::FunctionDecl *declaration : (pattern ? *pattern : function).redecls())
    for (const auto *attribute : declaration->specific_attrs<clang::NoInlineAttr>()) {
      if (attribute->isInherited())
        continue;
      const clang::SourceLocation place = sources.getExpansionLoc(attribute->getLocation());
      const Location start = editable(place, function, paths);
      if (!start.known() || !StringRef(sources.getCharacterData(place)).starts_with(keyword))
        return {};
      fix.edits.push_back({start, keyword.size(), ""});
    }
  llvm::sort(fix.edits);
  return fix.edits.empty() ? Fix{} : fix;
}

Location roomForBounds(const clang::FunctionDecl &kernel, const PathContext &paths) {
  if (kernel.getTemplatedKind() != clang::FunctionDecl::TK_NonTemplate ||
      kernel.hasAttr<clang::CUDALaunchBoundsAttr>() || kernel.hasAttr<clang::AnnotateAttr>() ||
      kernel.getQualifier())
    return {};
  return editable(kernel.getLocation(), kernel, paths);
}

} // namespace cuspill
