#include "frontend/ErrorRecovery.h"

#include "frontend/Authorship.h"
#include "frontend/References.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

namespace cuspill {
namespace {

using Declarations = llvm::SetVector<const clang::Decl *>;

/// A template counts only if it is invalid, since it then has no instantiations to stand for it.
void addKernelsIn(const clang::Decl &declaration, Declarations &kernels) {
  if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
    for (const clang::Decl *inner : llvm::cast<clang::DeclContext>(declaration).decls())
      addKernelsIn(*inner, kernels);
  const clang::FunctionDecl *function = declaration.getAsFunction();
  if (function != nullptr && function->hasAttr<clang::CUDAGlobalAttr>() &&
      (function->isInvalidDecl() ||
       (!function->isTemplated() && function->doesThisDeclarationHaveABody())))
    kernels.insert(function);
}

bool contains(const clang::Decl &declaration, clang::SourceLocation place,
              const clang::SourceManager &sources) {
  const auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  const clang::SourceRange range =
      (function ? writtenFormOf(*function) : declaration).getSourceRange();
  return range.isValid() && sources.isPointWithin(place, range.getBegin(), range.getEnd());
}

} // namespace

bool ErrorRecovery::HandleTopLevelDecl(clang::DeclGroupRef group) {
  llvm::append_range(topLevel, group);
  return true;
}

void ErrorRecovery::HandleTranslationUnit(clang::ASTContext &ast) {
  clang::DiagnosticsEngine &diagnostics = ast.getDiagnostics();
  // After a fatal error Clang instantiates nothing.
  if (!diagnostics.hasErrorOccurred() || diagnostics.hasFatalErrorOccurred() || errors.refused ||
      llvm::any_of(errors.places, std::mem_fn(&clang::SourceLocation::isInvalid)))
    return;
  Declarations reached;
  for (const clang::Decl *declaration : topLevel)
    addKernelsIn(*declaration, reached);
  References references;
  for (size_t at = 0; at < reached.size(); ++at) {
    const clang::Decl &declaration = *reached[at];
    const CodeOutline &code = references.of(declaration);
    if (code.hasErrors || llvm::any_of(errors.places, [&](clang::SourceLocation place) {
          return contains(declaration, place, ast.getSourceManager());
        }))
      return;
    for (const CodeReference &reference : code.references)
      reached.insert(reference.target);
  }
  if (reached.empty())
    return;
  diagnostics.Reset(/*soft=*/true);
  for (const clang::Decl *declaration : llvm::reverse(reached))
    generator.HandleTopLevelDecl(clang::DeclGroupRef(const_cast<clang::Decl *>(declaration)));
}

} // namespace cuspill
