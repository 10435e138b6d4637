#include "frontend/References.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace cuspill {
namespace {

bool isInvalid(clang::QualType type) {
  if (type.isNull())
    return false;
  const clang::RecordDecl *record =
      type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsRecordDecl();
  return type->containsErrors() || (record != nullptr && record->isInvalidDecl());
}

class Outliner {
public:
  explicit Outliner(CodeOutline &outline) : outline(outline) {}

  void add(const clang::Decl &declaration) {
    outline.hasErrors = declaration.isInvalidDecl();
    if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&declaration))
      for (const clang::CXXCtorInitializer *initialiser : constructor->inits())
        walk(initialiser->getInit());
    if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
      for (const clang::ParmVarDecl *parameter : function->parameters())
        outline.hasErrors |= parameter->isInvalidDecl() || isInvalid(parameter->getType());
      walk(function->getBody());
    } else if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
      outline.hasErrors |= isInvalid(variable->getType());
      walk(variable->getInit());
    }
  }

private:
  void refer(const clang::Decl *target, const clang::Expr *site) {
    if (target == nullptr)
      return;
    outline.hasErrors |= target->isInvalidDecl();
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(target);
    if (llvm::isa<clang::FunctionDecl>(target) || (variable && variable->isFileVarDecl()))
      outline.references.push_back({definitionOf(*target), site});
  }

  void declare(const clang::VarDecl &variable) {
    constexpr int64_t largeBytes = 64;
    const clang::QualType type = variable.getType();
    outline.hasErrors |= variable.isInvalidDecl() || isInvalid(type);
    if (outline.hasErrors || !variable.hasLocalStorage() || type->isDependentType() ||
        type->isReferenceType())
      return;
    const auto size = variable.getASTContext().getTypeSizeInCharsIfKnown(type);
    outline.computes |= type->isArrayType() || (size && size->getQuantity() >= largeBytes);
    if (const auto *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
        record != nullptr && record->hasDefinition() && !record->hasTrivialDestructor())
      refer(record->getDestructor(), nullptr);
  }

  void visit(const clang::Expr &expression, const clang::Expr *call) {
    const clang::Expr *site = call ? call : &expression;
    outline.hasErrors |= expression.containsErrors() || isInvalid(expression.getType());
    if (const auto *operation = llvm::dyn_cast<clang::BinaryOperator>(&expression))
      outline.computes |=
          operation->getOpcode() != clang::BO_Assign && operation->getType()->isFloatingType();
    if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&expression))
      refer(name->getDecl(), site);
    else if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&expression))
      refer(member->getMemberDecl(), site);
    else if (const auto *construction = llvm::dyn_cast<clang::CXXConstructExpr>(&expression))
      refer(construction->getConstructor(), construction);
    else if (const auto *temporary = llvm::dyn_cast<clang::CXXBindTemporaryExpr>(&expression))
      refer(temporary->getTemporary()->getDestructor(), temporary);
    else if (const auto *argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(&expression))
      walk(argument->getExpr());
    else if (const auto *initialiser = llvm::dyn_cast<clang::CXXDefaultInitExpr>(&expression))
      walk(initialiser->getExpr());
  }

  void walk(const clang::Stmt *statement, const clang::Expr *call = nullptr) {
    if (statement == nullptr)
      return;
    ++outline.nodes;
    if (const auto *lambda = llvm::dyn_cast<clang::LambdaExpr>(statement)) {
      for (const clang::Expr *capture : lambda->capture_inits())
        walk(capture);
      if (!lambda->isGenericLambda())
        refer(lambda->getCallOperator(), lambda);
      return;
    }
    if (const auto *block = llvm::dyn_cast<clang::CompoundStmt>(statement))
      outline.statements += block->size();
    else if (const auto *declarations = llvm::dyn_cast<clang::DeclStmt>(statement))
      for (const clang::Decl *declaration : declarations->decls()) {
        if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration))
          declare(*variable);
      }
    else if (const auto *expression = llvm::dyn_cast<clang::Expr>(statement))
      visit(*expression, call);
    if (const auto *inner = llvm::dyn_cast<clang::CallExpr>(statement))
      call = inner;
    for (const clang::Stmt *child : statement->children())
      walk(child, call);
  }

  CodeOutline &outline;
};

} // namespace

const CodeOutline &References::of(const clang::Decl &declaration) {
  const CodeOutline *&entry = known[&declaration];
  if (entry == nullptr) {
    Outliner(outlines.emplace_back()).add(declaration);
    entry = &outlines.back();
  }
  return *entry;
}

const clang::Decl *definitionOf(const clang::Decl &declaration) {
  const clang::Decl *definition = nullptr;
  if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration))
    definition = function->getDefinition();
  else if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(&declaration))
    definition = variable->getDefinition();
  return definition ? definition : declaration.getCanonicalDecl();
}

} // namespace cuspill
