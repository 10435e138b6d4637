#include "frontend/HostConstants.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/Support/CheckedArithmetic.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

/// Limits the recursion through initialisers, which would not end for `int n = n;`.
constexpr unsigned maxDepth = 16;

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

/// The initialiser of the variable that the expression names, if it keeps that value.
const clang::Expr *unchangedInitialiser(const clang::Expr *expression) {
  const auto *reference = dyn_cast<clang::DeclRefExpr>(expression);
  const auto *variable = reference ? dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
  if (variable == nullptr || llvm::isa<clang::ParmVarDecl>(variable))
    return nullptr;
  if (variable->getType().isConstQualified())
    return variable->getAnyInitializer();
  const auto *function =
      dyn_cast_or_null<clang::FunctionDecl>(variable->getParentFunctionOrMethod());
  const bool unchanged = function != nullptr && !variable->getType()->isReferenceType() &&
                         isOnlyRead(*variable, function->getBody());
  return unchanged ? variable->getInit() : nullptr;
}

const clang::Expr *stripped(const clang::Expr *expression) {
  for (const clang::Expr *last = nullptr; expression != last;) {
    last = expression;
    expression = expression->IgnoreImplicit()->IgnoreParenCasts();
    if (const auto *byDefault = dyn_cast<clang::CXXDefaultArgExpr>(expression))
      expression = byDefault->getExpr();
  }
  return expression;
}

std::optional<int64_t> apply(clang::BinaryOperatorKind kind, int64_t a, int64_t b) {
  switch (kind) {
  case clang::BO_Add:
    return llvm::checkedAdd(a, b);
  case clang::BO_Sub:
    return llvm::checkedSub(a, b);
  case clang::BO_Mul:
    return llvm::checkedMul(a, b);
  case clang::BO_Div:
    return b > 0 ? std::optional(a / b) : std::nullopt;
  case clang::BO_Shl:
    return b >= 0 && b < 32 ? llvm::checkedMul(a, int64_t{1} << b) : std::nullopt;
  case clang::BO_Shr:
    return b >= 0 && b < 32 ? std::optional(a >> b) : std::nullopt;
  case clang::BO_LT:
    return a < b;
  case clang::BO_LE:
    return a <= b;
  case clang::BO_GT:
    return a > b;
  case clang::BO_GE:
    return a >= b;
  case clang::BO_EQ:
    return a == b;
  case clang::BO_NE:
    return a != b;
  default:
    return std::nullopt;
  }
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

std::optional<int64_t> HostConstants::integer(const clang::Expr *expression, unsigned depth) const {
  if (expression == nullptr || depth > maxDepth || expression->isValueDependent() ||
      !expression->getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  if (clang::Expr::EvalResult result; expression->EvaluateAsInt(result, ast))
    return result.Val.getInt().tryExtValue();
  expression = stripped(expression);
  if (const auto *binary = dyn_cast<clang::BinaryOperator>(expression)) {
    const auto a = integer(binary->getLHS(), depth + 1);
    const auto b = integer(binary->getRHS(), depth + 1);
    return a && b ? apply(binary->getOpcode(), *a, *b) : std::nullopt;
  }
  if (const auto *member = dyn_cast<clang::MemberExpr>(expression)) {
    const auto *field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    const auto whole = dim3(member->getBase(), depth + 1);
    return whole && field ? std::optional(whole->at(field->getFieldIndex())) : std::nullopt;
  }
  return integer(unchangedInitialiser(expression), depth + 1);
}

std::optional<std::array<int64_t, 3>> HostConstants::dim3(const clang::Expr *expression,
                                                          unsigned depth) const {
  if (expression == nullptr || depth > maxDepth || expression->isValueDependent())
    return std::nullopt;
  const clang::CXXRecordDecl *type = expression->getType()->getAsCXXRecordDecl();
  if (type == nullptr || type->getIdentifier() == nullptr || type->getName() != "dim3")
    return std::nullopt;
  std::array<int64_t, 3> sizes{};
  if (clang::Expr::EvalResult result;
      expression->EvaluateAsRValue(result, ast) && result.Val.isStruct()) {
    for (auto [axis, size] : llvm::enumerate(sizes))
      size = result.Val.getStructField(axis).getInt().getExtValue();
    return sizes;
  }
  expression = stripped(expression);
  const auto *construction = dyn_cast<clang::CXXConstructExpr>(expression);
  if (construction == nullptr)
    return dim3(unchangedInitialiser(expression), depth + 1);
  if (construction->getNumArgs() != sizes.size())
    return construction->getNumArgs() == 1 ? dim3(construction->getArg(0), depth + 1)
                                           : std::nullopt;
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    const auto value = integer(construction->getArg(axis), depth + 1);
    if (!value)
      return std::nullopt;
    size = *value;
  }
  return sizes;
}

const clang::FunctionDecl *HostConstants::kernel(const clang::Expr *expression,
                                                 unsigned depth) const {
  if (expression == nullptr || depth > maxDepth)
    return nullptr;
  expression = stripped(expression);
  if (const auto *unary = dyn_cast<clang::UnaryOperator>(expression))
    return kernel(unary->getSubExpr(), depth + 1);
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(expression))
    if (const auto *function = dyn_cast<clang::FunctionDecl>(reference->getDecl()))
      return function->getCanonicalDecl();
  return kernel(unchangedInitialiser(expression), depth + 1);
}

} // namespace cuspill
