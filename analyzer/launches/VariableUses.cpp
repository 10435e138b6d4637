#include "launches/VariableUses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;

/// Whether the expression is the variable, or a member or an element of it. The indices on the way
/// are collected.
bool refersTo(const clang::Expr *expression, const clang::VarDecl &variable,
              std::vector<const clang::Stmt *> &indices) {
  expression = expression->IgnoreParens();
  if (const auto *member = dyn_cast<clang::MemberExpr>(expression))
    return refersTo(member->getBase(), variable, indices);
  if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(expression)) {
    const auto *decay = dyn_cast<clang::ImplicitCastExpr>(element->getBase());
    indices.push_back(element->getIdx());
    return decay != nullptr && decay->getCastKind() == clang::CK_ArrayToPointerDecay &&
           refersTo(decay->getSubExpr(), variable, indices);
  }
  const auto *reference = dyn_cast<clang::DeclRefExpr>(expression);
  return reference != nullptr && reference->getDecl() == &variable;
}

/// The operand of an lvalue-to-rvalue conversion or of a cast that adds const; otherwise null.
const clang::Expr *readOperand(const clang::Stmt &statement) {
  const auto *cast = dyn_cast<clang::ImplicitCastExpr>(&statement);
  if (cast == nullptr)
    return nullptr;
  const clang::Expr *operand = cast->getSubExpr()->IgnoreParens();
  if (cast->getCastKind() == clang::CK_LValueToRValue)
    return operand;
  if (cast->getCastKind() != clang::CK_NoOp)
    return nullptr;
  if (cast->getType().isConstQualified())
    return operand;
  if (!cast->getType()->isPointerType() || !cast->getType()->getPointeeType().isConstQualified())
    return nullptr;
  if (const auto *address = dyn_cast<clang::UnaryOperator>(operand);
      address && address->getOpcode() == clang::UO_AddrOf)
    return address->getSubExpr();
  const auto *decay = dyn_cast<clang::ImplicitCastExpr>(operand);
  return decay && decay->getCastKind() == clang::CK_ArrayToPointerDecay ? decay->getSubExpr()
                                                                        : nullptr;
}

} // namespace

bool isOnlyRead(const clang::VarDecl &variable, const clang::Stmt *statement) {
  if (statement == nullptr || variable.getType().isConstQualified())
    return true;
  const auto reads = [&](const clang::Stmt *part) { return isOnlyRead(variable, part); };
  std::vector<const clang::Stmt *> indices;
  if (const clang::Expr *operand = readOperand(*statement);
      operand && refersTo(operand, variable, indices))
    return llvm::all_of(indices, reads);
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(statement))
    return reference->getDecl() != &variable;
  return llvm::all_of(statement->children(), reads);
}

} // namespace cuspill
