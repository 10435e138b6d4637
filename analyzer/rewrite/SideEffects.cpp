#include "rewrite/SideEffects.h"

#include "rewrite/SourceEditor.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

StringRef nameOf(const clang::FunctionDecl &function) {
  return function.getIdentifier() ? function.getName() : "";
}

bool isInLibrary(const clang::FunctionDecl &function) {
  return function.getBuiltinID() != 0 || function.isImplicit() ||
         function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation());
}

/// The function that a call or a construction runs. It is null for an indirect call.
std::optional<const clang::FunctionDecl *> calleeOf(const clang::Stmt &code) {
  if (const auto *construction = dyn_cast<clang::CXXConstructExpr>(&code))
    return construction->getConstructor();
  if (const auto *temporary = dyn_cast<clang::CXXBindTemporaryExpr>(&code))
    return temporary->getTemporary()->getDestructor();
  const auto *call = dyn_cast<clang::CallExpr>(&code);
  if (call == nullptr)
    return std::nullopt;
  const auto *method = dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee());
  return method != nullptr && method->isVirtual() ? nullptr : call->getDirectCallee();
}

/// Whether the test holds for a statement of the code, or of a function that it reaches. A call
/// whose code cannot be seen counts too, unless it is to a library.
bool reaches(const clang::Stmt *code, llvm::function_ref<bool(const clang::Stmt &)> test,
             bool entersLibraries) {
  llvm::SetVector<const clang::Stmt *> bodies;
  bodies.insert(code);
  bool found = false;
  const auto visit = [&](StatementPath path) {
    found |= test(*path.back());
    const auto callee = calleeOf(*path.back());
    if (!callee || (*callee != nullptr && !entersLibraries && isInLibrary(**callee)))
      return;
    const clang::FunctionDecl *definition = nullptr;
    if (*callee == nullptr || !(*callee)->hasBody(definition)) {
      found |= *callee == nullptr || !(isInLibrary(**callee) || (*callee)->isTrivial());
      return;
    }
    bodies.insert(definition->getBody());
    if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(definition))
      for (const clang::CXXCtorInitializer *initializer : constructor->inits())
        bodies.insert(initializer->getInit());
  };
  for (size_t at = 0; at < bodies.size() && !found; ++at)
    forEachStatement(bodies[at], visit, Lambdas::Enter);
  return found;
}

/// A function of libdevice that takes no pointer, or one whose body only returns a value.
bool isPure(const clang::FunctionDecl *function, unsigned depth);

bool hasEffects(const clang::Stmt *code, const clang::ASTContext &ast, unsigned depth) {
  const auto *expression = dyn_cast_or_null<clang::Expr>(code);
  // threadIdx.x and its kin are pseudo-objects.
  if (code == nullptr || isa<clang::PseudoObjectExpr>(code) ||
      (expression != nullptr && !expression->HasSideEffects(ast)))
    return false;
  const auto *binary = dyn_cast<clang::BinaryOperator>(code);
  const auto *unary = dyn_cast<clang::UnaryOperator>(code);
  const auto *call = dyn_cast<clang::CallExpr>(code);
  const bool passesOn =
      isa<clang::ParenExpr, clang::CastExpr, clang::ConditionalOperator, clang::ArraySubscriptExpr,
          clang::MemberExpr, clang::ExprWithCleanups, clang::MaterializeTemporaryExpr>(code) ||
      (binary && !binary->isAssignmentOp()) || (unary && !unary->isIncrementDecrementOp()) ||
      (call && isPure(*calleeOf(*call), depth + 1));
  return !passesOn || expression->getType().isVolatileQualified() ||
         llvm::any_of(code->children(),
                      [&](const clang::Stmt *part) { return hasEffects(part, ast, depth); });
}

bool isPure(const clang::FunctionDecl *function, unsigned depth) {
  constexpr unsigned deepest = 8;
  if (function == nullptr || depth > deepest)
    return false;
  if (nameOf(*function).starts_with("__nv_") && !function->hasBody())
    return !function->getReturnType()->isVoidType() &&
           llvm::all_of(function->parameters(), [](const clang::ParmVarDecl *parameter) {
             return parameter->getType()->isArithmeticType();
           });
  const auto *body = dyn_cast_or_null<clang::CompoundStmt>(function->getBody());
  const auto *result =
      body && body->size() == 1 ? dyn_cast<clang::ReturnStmt>(body->body_front()) : nullptr;
  return result != nullptr && !hasEffects(result->getRetValue(), function->getASTContext(), depth);
}

} // namespace

bool mayHaveEffects(const clang::Stmt *code, const clang::ASTContext &ast) {
  return hasEffects(code, ast, 0);
}

bool mayEndThread(const clang::Stmt *code) {
  const auto namesAnEnd = [](StringRef text) {
    return llvm::any_of(std::array{"trap", "exit", "brkpt", "assert"},
                        [&](StringRef word) { return text.contains(word); });
  };
  const auto ends = [&](const clang::Stmt &part) {
    if (const auto *assembly = dyn_cast<clang::GCCAsmStmt>(&part))
      return namesAnEnd(assembly->getAsmString());
    const clang::FunctionDecl *callee = calleeOf(part).value_or(nullptr);
    return callee != nullptr &&
           (callee->isNoReturn() || (isInLibrary(*callee) && namesAnEnd(nameOf(*callee))));
  };
  return reaches(code, ends, /*entersLibraries=*/true);
}

bool mayCastAwayConst(const clang::Stmt *code, const clang::ASTContext &ast) {
  const auto pointsToConst = [&](clang::QualType type) {
    return type->isPointerType() && type->getPointeeType().isConstant(ast);
  };
  // An integer, an asm operand, a union and a copy of its bytes all make a pointer lose its type.
  const auto hidesPointer = [&](const clang::Stmt &part) {
    if (const auto *assembly = dyn_cast<clang::GCCAsmStmt>(&part))
      return llvm::any_of(assembly->inputs(), [&](const clang::Expr *operand) {
        return pointsToConst(operand->getType());
      });
    if (const auto *member = dyn_cast<clang::MemberExpr>(&part)) {
      const auto *field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
      return field != nullptr && field->getParent()->isUnion() &&
             llvm::any_of(field->getParent()->fields(), [&](const clang::FieldDecl *each) {
               return pointsToConst(each->getType());
             });
    }
    const auto *cast = dyn_cast<clang::CastExpr>(&part);
    const clang::QualType from = cast ? cast->getSubExpr()->getType() : clang::QualType();
    return cast != nullptr && from->isPointerType() &&
           (cast->getCastKind() == clang::CK_BitCast
                ? pointsToConst(from->getPointeeType())
                : pointsToConst(from) && !cast->getType()->isPointerType() &&
                      !cast->getType()->isBooleanType() && !cast->getType()->isVoidType());
  };
  const auto dropsConst = [&](const clang::Stmt &part) {
    if (hidesPointer(part))
      return true;
    const auto *cast = dyn_cast<clang::ExplicitCastExpr>(&part);
    if (cast == nullptr || cast->getTypeAsWritten()->getPointeeType().isNull() ||
        cast->getTypeAsWritten()->getPointeeType().isConstant(ast))
      return false;
    const clang::QualType from = cast->getSubExprAsWritten()->getType();
    return (cast->isGLValue() || !from->isPointerType() ? from : from->getPointeeType())
        .isConstant(ast);
  };
  return reaches(code, dropsConst, /*entersLibraries=*/false);
}

} // namespace cuspill
