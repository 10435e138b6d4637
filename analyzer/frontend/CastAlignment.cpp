#include "frontend/CastAlignment.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace cuspill {
namespace {

clang::Expr *unary(clang::UnaryOperatorKind kind, clang::Expr *operand, clang::QualType type,
                   const clang::ASTContext &ast) {
  return clang::UnaryOperator::Create(
      ast, operand, kind, type, kind == clang::UO_Deref ? clang::VK_LValue : clang::VK_PRValue,
      clang::OK_Ordinary, operand->getBeginLoc(), false, {});
}

bool isMoreAligned(clang::QualType to, clang::QualType from, const clang::ASTContext &ast) {
  const auto isSized = [](clang::QualType type) {
    return !type.isNull() && type->isObjectType() && !type->isIncompleteType() &&
           !type->containsErrors();
  };
  return isSized(to) &&
         ast.getTypeAlignIfKnown(to) > (isSized(from) ? ast.getTypeAlignIfKnown(from) : 0);
}

/// The code generator does not look through a unary plus.
void trust(clang::ExplicitCastExpr &cast, const clang::ASTContext &ast) {
  clang::Expr *operand = cast.getSubExpr();
  if (cast.getCastKind() == clang::CK_BitCast &&
      isMoreAligned(cast.getType()->getPointeeType(), operand->getType()->getPointeeType(), ast)) {
    cast.setSubExpr(unary(clang::UO_Plus, operand, operand->getType(), ast));
  } else if (cast.getCastKind() == clang::CK_LValueBitCast && cast.isLValue() &&
             operand->isLValue() && operand->isOrdinaryOrBitFieldObject() &&
             isMoreAligned(cast.getType(), operand->getType(), ast)) {
    const clang::QualType pointer = ast.getPointerType(cast.getType());
    clang::Expr *address = clang::ImplicitCastExpr::Create(
        ast, pointer, clang::CK_BitCast,
        unary(clang::UO_AddrOf, operand, ast.getPointerType(operand->getType()), ast), nullptr,
        clang::VK_PRValue, {});
    cast.setSubExpr(
        unary(clang::UO_Deref, unary(clang::UO_Plus, address, pointer, ast), cast.getType(), ast));
  }
}

void trustCastsIn(clang::Stmt *code, const clang::ASTContext &ast) {
  if (code == nullptr)
    return;
  for (clang::Stmt *child : code->children())
    trustCastsIn(child, ast);
  if (auto *cast = llvm::dyn_cast<clang::ExplicitCastExpr>(code);
      cast && !cast->isInstantiationDependent())
    trust(*cast, ast);
}

void trustCastsIn(clang::Decl &declaration) {
  if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
    for (clang::Decl *inner : llvm::cast<clang::DeclContext>(declaration).decls())
      trustCastsIn(*inner);
  if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
      function && !function->isTemplated() && !function->isInvalidDecl() &&
      function->doesThisDeclarationHaveABody())
    trustCastsIn(function->getBody(), function->getASTContext());
}

} // namespace

bool CastAlignment::HandleTopLevelDecl(clang::DeclGroupRef group) {
  for (clang::Decl *declaration : group)
    trustCastsIn(*declaration);
  return true;
}

void CastAlignment::HandleInlineFunctionDefinition(clang::FunctionDecl *function) {
  trustCastsIn(*function);
}

} // namespace cuspill
