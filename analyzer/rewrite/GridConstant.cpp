// Declares a kernel's struct parameter `const __grid_constant__`, so that taking its address no
// longer copies it to local memory.
#include "rewrite/Fixes.h"

#include "launches/VariableUses.h"
#include "rewrite/SourceEditor.h"

#include <clang/AST/DeclTemplate.h>

namespace cuspill {
namespace {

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
                    const SourceEditor &editor) {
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
    const Location start = editor.at(declared.getBeginLoc());
    if (!start.known())
      return {};
    fix.edits.push_back({start, 0,
                         declared.getType().isConstQualified() ? "__grid_constant__ "
                                                               : "const __grid_constant__ "});
  }
  llvm::sort(fix.edits);
  return fix;
}

} // namespace cuspill
