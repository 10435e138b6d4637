// Replaces each run-time index of a local array with an unrolled loop of selects. Every index is
// then a constant, so the array can stay in registers.
#include "rewrite/Rules.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

/// Whether evaluating the expression may write a local variable. A call can do so only through a
/// pointer or a reference to non-const.
bool mayChangeLocals(const clang::Expr *expression, const clang::ASTContext &ast) {
  bool changes = expression->HasSideEffects(ast, /*IncludePossibleEffects=*/false);
  forEachStatement(expression, [&](StatementPath path) {
    const auto *call = dyn_cast<clang::CallExpr>(path.back());
    if (call == nullptr)
      return;
    const auto *method = dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee());
    changes |= method != nullptr && method->isInstance() &&
               (!method->isConst() || method->getParent()->isLambda());
    for (const clang::Expr *argument : call->arguments())
      changes |= argument->getType()->isPointerType()
                     ? !argument->getType()->getPointeeType().isConstQualified()
                     : argument->isLValue() && !argument->getType().isConstQualified();
  });
  return changes;
}

/// The assignment or increment of the access, if that is a whole statement with no other effect.
const clang::Expr *updateOf(const ArrayAccess &access, const clang::ASTContext &ast) {
  const StatementPath around = StatementPath(access.path).drop_back();
  const auto *update = dyn_cast<clang::Expr>(around.back());
  const auto *binary = dyn_cast_or_null<clang::BinaryOperator>(update);
  const auto *unary = dyn_cast_or_null<clang::UnaryOperator>(update);
  const auto *overloaded = dyn_cast_or_null<clang::CXXOperatorCallExpr>(update);
  const clang::Expr *value = nullptr;
  if (binary && binary->isAssignmentOp() && binary->getLHS() == &access.whole())
    value = binary->getRHS();
  else if (overloaded && overloaded->isAssignmentOp() && overloaded->getArg(0) == &access.whole())
    value = overloaded->getArg(1);
  else if (unary == nullptr || !unary->isIncrementDecrementOp())
    return nullptr;
  const clang::Stmt *statement = update;
  StatementPath outer = around.drop_back();
  if (isa<clang::ExprWithCleanups>(outer.back()))
    statement = outer.consume_back();
  const auto *loop = dyn_cast<clang::ForStmt>(outer.back());
  const auto *branch = dyn_cast<clang::IfStmt>(outer.back());
  const bool whole = isa<clang::CompoundStmt>(outer.back()) ||
                     (loop && loop->getBody() == statement) ||
                     (branch && (branch->getThen() == statement || branch->getElse() == statement));
  return whole && (value == nullptr || !mayChangeLocals(value, ast)) &&
                 !mayChangeLocals(access.indexed->getIdx(), ast)
             ? update
             : nullptr;
}

/// Whether the access only reads the element and keeps no reference to it. Such a reference would
/// outlive the copy that replaces the element.
bool isRead(const ArrayAccess &access) {
  const auto *cast = dyn_cast<clang::ImplicitCastExpr>(access.parent());
  if (cast == nullptr || cast->getCastKind() != clang::CK_NoOp)
    return cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue;
  const clang::Stmt *user = access.path[access.path.size() - 3];
  const auto *call = dyn_cast<clang::CallExpr>(user);
  return cast->getType().isConstQualified() &&
         (isa<clang::CXXConstructExpr>(user) ||
          (call != nullptr && !call->getType()->isPointerType()));
}

/// Extends the name until the function's text does not contain it.
std::string freshName(std::string name, StringRef functionText) {
  while (functionText.contains(name))
    name += "_";
  return name;
}

/// Adds the edits for one access, and returns false if it cannot be rewritten. The new code loads
/// each element before it selects, since the optimiser would turn a select between elements back
/// into a select between their addresses.
bool rewriteAccess(const ArrayAccess &access, StringRef functionText, const SourceEditor &editor,
                   Fix &fix) {
  const clang::SourceRange range = access.whole().getSourceRange();
  const auto head = editor.textOf({range.getBegin(), access.indexed->getBase()->getEndLoc()});
  const auto upToIndex = editor.textOf({range.getBegin(), access.indexed->getEndLoc()});
  const auto all = editor.textOf(range);
  const auto index = editor.textOf(access.indexed->getIdx()->getSourceRange());
  const auto extent = extentOf(*access.indexed, editor);
  const clang::Expr *update = updateOf(access, editor.ast);
  const clang::QualType type = access.whole().getType();
  if (!head || !upToIndex || !all || !index || !extent || (update == nullptr && !isRead(access)) ||
      type.isVolatileQualified() || type->isArrayType() || access.whole().refersToBitField())
    return false;

  const std::string at = freshName("wanted", functionText);
  const std::string slot = freshName("slot", functionText);
  const std::string value = freshName("picked", functionText);
  const std::string held = freshName("element", functionText);
  const auto element = [&](StringRef position) {
    return formatted("{0}[{1}]{2}", *head, position, all->substr(upToIndex->size()));
  };
  const std::string indent = "\n" + editor.indentOf(range.getBegin());
  const auto lines = [&](const Strings &parts) {
    return indent + "  " + llvm::join(parts, indent + "  ");
  };
  const auto unrolledLoop = [&](int from, const std::string &assignment) {
    return lines({"#pragma unroll",
                  formatted("for (int {0} = {1}; {0} < {2}; ++{0}) {{", slot, from, *extent),
                  formatted("  const auto {0} = {1};", held, element(slot)), "  " + assignment,
                  "}"});
  };
  const std::string pick =
      lines({formatted("const int {0} = {1};", at, *index),
             formatted("auto {0} = {1};", value, element("0"))}) +
      unrolledLoop(1, formatted("{0} = {1} == {2} ? {3} : {0};", value, slot, at, held));
  std::vector<std::optional<Fix::Edit>> edits;
  if (update == nullptr) {
    edits = {
        editor.replace(range, "[&] {" + pick + lines({"return " + value + ";"}) + indent + "}()")};
  } else {
    const auto end =
        clang::Lexer::findNextToken(update->getEndLoc(), editor.sources, editor.ast.getLangOpts());
    if (!end || !end->is(clang::tok::semi))
      return false;
    edits = {editor.before(update->getSourceRange(), "{" + pick + indent + "  "),
             editor.replace(range, value),
             editor.after(end->getLocation(),
                          unrolledLoop(0, formatted("{0} = {1} == {2} ? {3} : {4};", element(slot),
                                                    slot, at, value, held)) +
                              indent + "}")};
  }
  for (const auto &edit : edits)
    if (edit)
      fix.edits.push_back(*edit);
  return llvm::all_of(edits, [](const auto &edit) { return edit.has_value(); });
}

} // namespace

std::optional<Rewrite> proposeSelects(const IndexedArray &array, const SourceEditor &editor) {
  const std::string functionText = editor.textOf(array.function->getSourceRange()).value_or("");
  Fix fix{formatted("Index '{0}' through unrolled selects", array.variable->getName())};
  for (const ArrayAccess &access : array.accesses)
    if (!rewriteAccess(access, functionText, editor, fix))
      return std::nullopt;
  return Rewrite{.kind = Rewrite::Kind::Selects,
                 .fix = std::move(fix),
                 .about = editor.at(array.variable->getLocation())};
}

} // namespace cuspill
