// Declares a kernel's struct parameter `const __grid_constant__`, so that taking its address no
// longer copies it to local memory.
#include "rewrite/Fixes.h"

#include "launches/VariableUses.h"
#include "rewrite/SideEffects.h"
#include "rewrite/SourceEditor.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/TypeLoc.h>

namespace cuspill {
namespace {

/// Finds a `decltype` of something that names the parameter, which `const` would change.
class TypeQueries : public clang::DynamicRecursiveASTVisitor {
public:
  static bool existIn(clang::Stmt *code, const clang::ParmVarDecl &parameter) {
    return !TypeQueries(parameter).TraverseStmt(code);
  }

  bool VisitDecltypeTypeLoc(clang::DecltypeTypeLoc type) override {
    return !namesParameter(type.getUnderlyingExpr());
  }
  bool VisitTypeOfExprTypeLoc(clang::TypeOfExprTypeLoc type) override {
    return !namesParameter(type.getUnderlyingExpr());
  }

private:
  explicit TypeQueries(const clang::ParmVarDecl &parameter) : parameter(parameter) {}

  bool namesParameter(const clang::Stmt *code) const {
    const auto *name = llvm::dyn_cast_or_null<clang::DeclRefExpr>(code);
    return name != nullptr
               ? name->getDecl() == &parameter
               : code != nullptr && llvm::any_of(code->children(), [&](const clang::Stmt *part) {
                   return namesParameter(part);
                 });
  }

  const clang::ParmVarDecl &parameter;
};

/// An instantiation has lost the branches that `if constexpr` discards, so its pattern is read.
bool dependsOnItsType(const clang::FunctionDecl &kernel, unsigned index) {
  const clang::FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
  const clang::FunctionDecl *written = (pattern ? *pattern : kernel).getDefinition();
  return written != nullptr && index < written->getNumParams() &&
         !written->getParamDecl(index)->getType().isConstQualified() &&
         TypeQueries::existIn(written->getBody(), *written->getParamDecl(index));
}

bool onlyReads(const clang::FunctionDecl &kernel, unsigned index) {
  const clang::ParmVarDecl &parameter = *kernel.getParamDecl(index);
  const clang::CXXRecordDecl *type = parameter.getType()->getAsCXXRecordDecl();
  // An explicit instantiation would have to repeat the annotation.
  return !clang::isTemplateExplicitInstantiationOrSpecialization(
             kernel.getTemplateSpecializationKind()) &&
         (type == nullptr || !type->hasMutableFields()) &&
         isOnlyRead(parameter, kernel.getBody()) && !dependsOnItsType(kernel, index);
}

bool allInstancesOnlyRead(const clang::FunctionDecl &kernel, unsigned index) {
  const clang::FunctionTemplateDecl *primary = kernel.getPrimaryTemplate();
  return primary ? llvm::all_of(primary->specializations(),
                                [&](auto *instance) { return onlyReads(*instance, index); })
                 : onlyReads(kernel, index);
}

Premise premiseFor(const clang::FunctionDecl &kernel, unsigned index, const SourceEditor &editor) {
  const clang::FunctionDecl *definition = kernel.getDefinition();
  return {Premise::Kind::ReadOnlyParameter,
          editor.at((definition ? *definition : kernel).getParamDecl(index)->getBeginLoc()),
          onlyReads(kernel, index)};
}

} // namespace

Reading readingOfParameter(const clang::FunctionDecl &kernel, unsigned index,
                           const SourceEditor &editor) {
  Reading reading{premiseFor(kernel, index, editor)};
  const clang::ParmVarDecl &parameter = *kernel.getParamDecl(index);
  if (reading.premise.form != 0 && parameter.getType()->isRecordType() &&
      mayCastAwayConst(kernel.getBody(), editor.ast))
    reading.promise = {
        Promise::Kind::NoWrite,
        formatted("nothing writes to '{0}' through a pointer that has lost its const",
                  parameter.getName())};
  return reading;
}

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
  fix.premises = {premiseFor(kernel, index, editor)};
  return fix;
}

} // namespace cuspill
