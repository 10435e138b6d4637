#include "rewrite/SelectSite.h"

#include "launches/VariableUses.h"
#include "rewrite/ElementUses.h"
#include "rewrite/SideEffects.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using Use = ElementUse::Kind;

/// The selects copy every element, even those that have no value yet. That is harmless only if a
/// copy runs none of the program's code, and any bits are a value.
bool isCopiedAsBits(const IndexedArray &array, const ArrayAccess &access,
                    const clang::ASTContext &ast) {
  const clang::QualType type = access.whole().getType();
  if (type.isVolatileQualified() || type->isArrayType() || !type.isTriviallyCopyableType(ast))
    return false;
  bool inUnion = false;
  for (const clang::Expr *part = &access.whole(); (part = aggregateOf(part)) != nullptr;)
    inUnion |= part->getType()->isUnionType();
  if (type->isBooleanType() || type->isEnumeralType())
    return !inUnion && isa<clang::InitListExpr>(array.variable->getInit()
                                                    ? array.variable->getInit()->IgnoreImplicit()
                                                    : &access.whole());
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr)
    return !access.whole().refersToBitField();
  // A template may be a better match for a copy than the trivial constructor or operator is.
  return !inUnion && llvm::none_of(record->decls(), [](const clang::Decl *member) {
    const auto *generic = dyn_cast<clang::FunctionTemplateDecl>(member);
    const clang::FunctionDecl *function = generic ? generic->getTemplatedDecl() : nullptr;
    return function != nullptr && (isa<clang::CXXConstructorDecl>(function) ||
                                   function->getOverloadedOperator() == clang::OO_Equal);
  });
}

/// The access's other subscripts are evaluated for each element, and after its index.
bool areOtherSubscriptsSteady(const ArrayAccess &access, const clang::ASTContext &ast) {
  const bool indexHasEffects = mayHaveEffects(access.indexed->getIdx(), ast);
  for (const clang::Expr *part = &access.whole(); part != nullptr; part = aggregateOf(part))
    if (const auto *other = dyn_cast<clang::ArraySubscriptExpr>(part);
        other != nullptr && other != access.indexed &&
        (indexHasEffects ? !other->getIdx()->isEvaluatable(ast)
                         : mayHaveEffects(other->getIdx(), ast)))
      return false;
  return true;
}

/// The element becomes an rvalue, for which a call may choose another overload.
bool mayChooseAnotherOverload(StatementPath load) {
  while (isa<clang::ImplicitCastExpr, clang::MaterializeTemporaryExpr, clang::ParenExpr>(
             load.back()) ||
         (isa<clang::CXXConstructExpr>(load.back()) &&
          llvm::cast<clang::CXXConstructExpr>(load.back())->getConstructor()->isTrivial()))
    load = load.drop_back();
  const auto *call = dyn_cast<clang::CallExpr>(load.back());
  const auto *construction = dyn_cast<clang::CXXConstructExpr>(load.back());
  const clang::FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  callee = construction ? construction->getConstructor() : callee;
  if (callee == nullptr)
    return false;
  const auto takesAnRvalue = [](const clang::NamedDecl *overload) {
    const clang::FunctionDecl *function = overload->getUnderlyingDecl()->getAsFunction();
    return function != nullptr && !function->isDefaulted() &&
           llvm::any_of(function->parameters(), [](const clang::ParmVarDecl *parameter) {
             return parameter->getType()->isRValueReferenceType();
           });
  };
  return llvm::any_of(callee->getDeclContext()->getRedeclContext()->lookup(callee->getDeclName()),
                      takesAnRvalue);
}

/// A struct is copied only when its assignment runs, which is after the left side is evaluated.
bool isCopiedLate(const IndexedArray &array, const ElementUse &use) {
  const auto *assignment = dyn_cast<clang::CXXOperatorCallExpr>(use.user.back());
  if (assignment == nullptr || !assignment->isAssignmentOp())
    return false;
  bool changes = false;
  const auto *target = assignment->getArg(0)->IgnoreParenImpCasts();
  for (; aggregateOf(target) != nullptr; target = aggregateOf(target))
    if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(target))
      changes |= !isOnlyRead(*array.variable, element->getIdx());
  return changes || (referencedVariable(target) == nullptr && !isOnlyRead(*array.variable, target));
}

bool isWholeStatement(StatementPath update) {
  const clang::Stmt *statement = update.consume_back();
  if (const auto *cleanups = dyn_cast<clang::ExprWithCleanups>(update.back());
      cleanups != nullptr && !cleanups->cleanupsHaveSideEffects())
    statement = update.consume_back();
  const clang::Stmt *parent = update.back();
  if (const auto *loop = dyn_cast<clang::ForStmt>(parent))
    return loop->getBody() == statement;
  if (const auto *loop = dyn_cast<clang::WhileStmt>(parent))
    return loop->getBody() == statement;
  if (const auto *branch = dyn_cast<clang::IfStmt>(parent))
    return branch->getThen() == statement || branch->getElse() == statement;
  if (const auto *label = dyn_cast<clang::SwitchCase>(parent))
    return label->getSubStmt() == statement;
  // The last statement of `({ … })` is its value.
  return isa<clang::CompoundStmt>(parent) &&
         (update.size() == 1 || !isa<clang::StmtExpr>(update.drop_back().back()));
}

const clang::Expr *operandOf(const clang::Stmt &update) {
  if (const auto *binary = dyn_cast<clang::BinaryOperator>(&update))
    return binary->getRHS();
  const auto *overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&update);
  return overloaded ? overloaded->getArg(1) : nullptr;
}

/// Whether `const auto copy = operand;` does all that the assignment would do to evaluate it.
bool canBeEvaluatedFirst(const clang::Expr &operand, const ArrayAccess &access) {
  const clang::Expr &written = *operand.IgnoreUnlessSpelledInSource();
  return !isa<clang::InitListExpr>(written) &&
         (written.getType()->isScalarType() ||
          (written.isPRValue() &&
           clang::ASTContext::hasSameUnqualifiedType(written.getType(), access.whole().getType())));
}

bool addUpdate(const ArrayAccess &access, const ElementUse &use, const SourceEditor &editor,
               SelectSite &site) {
  const auto *update = dyn_cast<clang::Expr>(use.user.back());
  // Nothing but parentheses may lie between the two, or the update might be of another object.
  if (update == nullptr || !isWholeStatement(use.user) ||
      !llvm::all_of(StatementPath(access.path).drop_front(use.user.size()).drop_back(),
                    llvm::IsaPred<clang::ParenExpr>))
    return false;
  const auto end =
      clang::Lexer::findNextToken(update->getEndLoc(), editor.sources, editor.ast.getLangOpts());
  const auto statement = end && end->is(clang::tok::semi)
                             ? editor.spanOf({update->getBeginLoc(), end->getLocation()})
                             : std::nullopt;
  if (!statement)
    return false;
  site.isUpdate = true;
  site.replaced = *statement;
  const clang::Expr *operand = operandOf(*update);
  if (operand == nullptr)
    return true;
  const auto text = editor.spanOf(operand->getSourceRange());
  site.operand = text ? text->text : "";
  site.operandFirst =
      !operand->isEvaluatable(editor.ast) &&
      (mayHaveEffects(operand, editor.ast) || mayHaveEffects(access.indexed->getIdx(), editor.ast));
  return text && (!site.operandFirst || canBeEvaluatedFirst(*operand, access));
}

} // namespace

std::optional<SelectSite> selectSiteOf(const IndexedArray &array, const ArrayAccess &access,
                                       const SourceEditor &editor) {
  const clang::ASTContext &ast = editor.ast;
  const clang::Expr &index = *access.indexed->getIdx();
  const clang::SourceRange range = access.whole().getSourceRange();
  const auto element = editor.spanOf(range);
  const auto head = editor.spanOf({range.getBegin(), access.indexed->getBase()->getEndLoc()});
  const auto upToIndex = editor.spanOf({range.getBegin(), access.indexed->getEndLoc()});
  const auto indexText = editor.spanOf(index.getSourceRange());
  const auto extent = extentOf(*access.indexed, ast);
  if (!element || !head || !upToIndex || !indexText || !extent || !access.place(editor).known() ||
      !index.IgnoreUnlessSpelledInSource()->getType()->isIntegralOrUnscopedEnumerationType() ||
      !isCopiedAsBits(array, access, ast) || !areOtherSubscriptsSteady(access, ast))
    return std::nullopt;

  const auto *comma = dyn_cast<clang::BinaryOperator>(index.IgnoreImplicit());
  SelectSite site{.replaced = *element,
                  .element = element->text,
                  .head = head->text,
                  .index = indexText->text,
                  .tail = element->text.drop_front(upToIndex->text.size()),
                  .extent = *extent,
                  .indexHasComma = comma != nullptr && comma->isCommaOp()};
  const ElementUse use = useOf(access.path);
  bool possible = false;
  if (use.kind == Use::Load || use.kind == Use::LentLoad)
    possible = !mayChooseAnotherOverload(use.user) && !isCopiedLate(array, use);
  else if (use.kind == Use::Update || use.kind == Use::LentUpdate)
    possible = addUpdate(access, use, editor, site);
  // A directive among the tokens could not be moved with them.
  return possible && !site.replaced.text.contains('#') ? std::optional(site) : std::nullopt;
}

} // namespace cuspill
