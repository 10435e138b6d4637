#include "rewrite/ElementUses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;
using Kind = ElementUse::Kind;

/// Whether the parent is an lvalue that is, or may be, the same object as its child.
bool passesOn(const clang::Stmt &parent, const clang::Stmt *child) {
  if (const auto *cast = dyn_cast<clang::ImplicitCastExpr>(&parent))
    return cast->isGLValue();
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&parent))
    return choice->isGLValue();
  if (const auto *comma = dyn_cast<clang::BinaryOperator>(&parent))
    return comma->isCommaOp() && comma->getRHS() == child;
  return isa<clang::ParenExpr, clang::ExprWithCleanups>(parent);
}

bool isDiscarded(const clang::Stmt &parent) {
  if (const auto *cast = dyn_cast<clang::CastExpr>(&parent))
    return cast->getCastKind() == clang::CK_ToVoid;
  if (const auto *comma = dyn_cast<clang::BinaryOperator>(&parent))
    return comma->isCommaOp();
  return !isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt>(parent);
}

/// `for (float x : array)` copies each element.
bool copiesEachElement(StatementPath declaration) {
  const auto *loop = dyn_cast<clang::CXXForRangeStmt>(declaration.drop_back().back());
  return loop != nullptr && loop->getRangeStmt() == declaration.back() &&
         loop->getRangeInit()->getType()->isArrayType() &&
         loop->getLoopVariable()->getType()->isScalarType();
}

/// An update gives the object itself, so what becomes of its result counts too.
ElementUse updateBy(StatementPath update, Kind kind) {
  const Kind result =
      llvm::cast<clang::Expr>(update.back())->isGLValue() ? useOf(update).kind : Kind::None;
  return {result == Kind::None || result == Kind::Load || result == Kind::Update ? kind
                                                                                 : Kind::Escape,
          update};
}

ElementUse useByCall(StatementPath path, const clang::Expr &argument) {
  const auto &call = *llvm::cast<clang::CallExpr>(path.back());
  const auto *overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&call);
  const bool trivial = call.getDirectCallee() != nullptr && call.getDirectCallee()->isTrivial();
  if (overloaded != nullptr && overloaded->isAssignmentOp() && call.getArg(0) == &argument)
    return updateBy(path, trivial ? Kind::Update : Kind::LentUpdate);
  if (trivial)
    return {Kind::Load, path};
  return {argument.getType().isConstQualified() && call.isPRValue() &&
                  !call.getType()->isPointerType()
              ? Kind::LentLoad
              : Kind::Escape,
          path};
}

} // namespace

const clang::Expr *aggregateOf(const clang::Stmt *part) {
  if (const auto *member = dyn_cast<clang::MemberExpr>(part)) {
    const auto *field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    return member->isArrow() || field == nullptr || field->getType()->isReferenceType()
               ? nullptr
               : member->getBase()->IgnoreParenImpCasts();
  }
  const auto *element = dyn_cast<clang::ArraySubscriptExpr>(part);
  const clang::Expr *base = element ? element->getLHS()->IgnoreParenImpCasts() : nullptr;
  return base != nullptr && base->getType()->isConstantArrayType() ? base : nullptr;
}

StatementPath toOutermostPart(StatementPath path) {
  size_t top = path.size() - 1;
  for (size_t at = top; at > 0 && isa<clang::Expr>(path[at - 1]); --at)
    if (aggregateOf(path[at - 1]) == path[top])
      top = at - 1;
  return path.take_front(top + 1);
}

ElementUse useOf(StatementPath path) {
  if (llvm::any_of(path, llvm::IsaPred<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>))
    return {Kind::None, path};
  const clang::Stmt *child = path.consume_back();
  while (path.size() > 1 && passesOn(*path.back(), child))
    child = path.consume_back();
  const clang::Stmt &user = *path.back();
  const auto *cast = dyn_cast<clang::ImplicitCastExpr>(&user);
  const auto *binary = dyn_cast<clang::BinaryOperator>(&user);
  const auto *unary = dyn_cast<clang::UnaryOperator>(&user);
  const auto *construction = dyn_cast<clang::CXXConstructExpr>(&user);
  if ((cast && cast->getCastKind() == clang::CK_LValueToRValue) ||
      (construction && construction->getConstructor()->isTrivial()))
    return {Kind::Load, path};
  if ((binary && binary->isAssignmentOp() && binary->getLHS() == child) ||
      (unary && unary->isIncrementDecrementOp()))
    return updateBy(path, Kind::Update);
  if (isa<clang::CallExpr>(user))
    return useByCall(path, *llvm::cast<clang::Expr>(child));
  if (isa<clang::GCCAsmStmt>(user)) // PTX has no operand in memory.
    return {Kind::Update, path};
  if (isa<clang::DeclStmt>(user) && copiesEachElement(path))
    return {Kind::Load, path};
  return {isDiscarded(user) ? Kind::None : Kind::Escape, path};
}

bool escapes(const clang::VarDecl &variable) {
  const auto *function =
      dyn_cast_or_null<clang::FunctionDecl>(variable.getParentFunctionOrMethod());
  // A constructor can keep `this`, and its initialisers are not part of its body.
  const clang::ASTContext &ast = variable.getASTContext();
  if (function == nullptr || !variable.getType().isTrivialType(ast) ||
      (isa<clang::ParmVarDecl>(variable) && isa<clang::CXXConstructorDecl>(function)))
    return true;
  bool found = false;
  const auto visit = [&](StatementPath path) {
    if (const auto *reference = dyn_cast<clang::DeclRefExpr>(path.back());
        reference != nullptr && reference->getDecl() == &variable)
      found |= useOf(toOutermostPart(path)).kind > Kind::None;
  };
  forEachStatement(function->getBody(), visit, Lambdas::Enter);
  forEachStatement(variable.getInit(), [&](StatementPath path) {
    const auto *construction = dyn_cast<clang::CXXConstructExpr>(path.back());
    found |= construction != nullptr && !construction->getConstructor()->isTrivial();
  });
  return found;
}

} // namespace cuspill
