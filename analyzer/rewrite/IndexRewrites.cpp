#include "rewrite/IndexRewrites.h"

#include "frontend/HostConstants.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

/// An array that is longer cannot be held in registers beside anything else.
constexpr uint64_t mostElements = 128;

const clang::VarDecl *variableNamed(const clang::Expr *expression) {
  const auto *reference = dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenImpCasts());
  return reference ? dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
}

/// The array or struct of which the expression is an element or a member; null for any other.
const clang::Expr *wholeOf(const clang::Stmt *part) {
  if (const auto *member = dyn_cast<clang::MemberExpr>(part))
    return member->isArrow() || !isa<clang::FieldDecl>(member->getMemberDecl())
               ? nullptr
               : member->getBase()->IgnoreParenImpCasts();
  const auto *element = dyn_cast<clang::ArraySubscriptExpr>(part);
  const clang::Expr *base = element ? element->getBase()->IgnoreParenImpCasts() : nullptr;
  return base != nullptr && base->getType()->isConstantArrayType() ? base : nullptr;
}

const clang::VarDecl *counterOf(const clang::Stmt *statement) {
  const auto *loop = dyn_cast<clang::ForStmt>(statement);
  const auto *start = loop ? dyn_cast_or_null<clang::DeclStmt>(loop->getInit()) : nullptr;
  return start && start->isSingleDecl() && loop->getCond() && loop->getInc()
             ? dyn_cast<clang::VarDecl>(start->getSingleDecl())
             : nullptr;
}

/// An element with a run-time index, with any members and constant indices around that.
struct Access {
  std::vector<const clang::Stmt *> path;
  const clang::ArraySubscriptExpr *indexed = nullptr;

  const clang::Expr &whole() const { return *llvm::cast<clang::Expr>(path.back()); }
  const clang::Stmt *parent() const { return path[path.size() - 2]; }
};

class IndexRewriter {
public:
  IndexRewriter(const clang::FunctionDecl &function, const SourceEditor &editor)
      : function(function), editor(editor),
        text(editor.textOf(function.getSourceRange()).value_or("")) {}

  std::vector<Rewrite> run() {
    forEachStatement(function.getBody(), [&](Ancestry path) { note(path); });
    for (const auto &[variable, list] : accesses) {
      addSelects(*variable, list);
      addConstantBounds(*variable, list);
    }
    return std::move(found);
  }

private:
  /// Whether unrolling the loops around would make it a constant.
  bool isStatic(const clang::Stmt *part, Ancestry around,
                const clang::VarDecl *besides = nullptr) const {
    const auto *expression = dyn_cast_or_null<clang::Expr>(part);
    if (expression == nullptr || expression->isValueDependent())
      return false;
    if (expression->isEvaluatable(editor.ast))
      return true;
    const clang::VarDecl *variable = variableNamed(expression);
    if (variable == nullptr)
      return isa<clang::BinaryOperator, clang::UnaryOperator, clang::ParenExpr, clang::CastExpr,
                 clang::ConditionalOperator>(part) &&
             llvm::all_of(part->children(),
                          [&](auto *each) { return isStatic(each, around, besides); });
    if (variable == besides)
      return true;
    for (const auto [depth, statement] : llvm::enumerate(around))
      if (const auto *loop = dyn_cast<clang::ForStmt>(statement); counterOf(statement) == variable)
        return llvm::all_of(std::array{variable->getInit(), loop->getCond(), loop->getInc()},
                            [&, outer = around.take_front(depth)](const clang::Expr *each) {
                              return isStatic(each, outer, variable);
                            });
    return !isa<clang::ParmVarDecl>(variable) && isOnlyRead(*variable, function.getBody()) &&
           isStatic(variable->getInit(), around, variable);
  }

  void note(Ancestry path) {
    const auto *element = dyn_cast<clang::ArraySubscriptExpr>(path.back());
    if (element == nullptr || wholeOf(element) == nullptr || isStatic(element->getIdx(), path))
      return;
    const clang::Expr *root = element;
    while (wholeOf(root) != nullptr)
      root = wholeOf(root);
    const clang::VarDecl *variable = variableNamed(root);
    if (variable == nullptr || !variable->hasLocalStorage() ||
        variable->getType()->isReferenceType())
      return;
    size_t top = path.size() - 1;
    for (size_t at = top; at > 0 && isa<clang::Expr>(path[at - 1]); --at)
      if (wholeOf(path[at - 1]) == path[top])
        top = at - 1;
    accesses[variable].push_back({path.take_front(top + 1).vec(), element});
  }

  std::string freshName(std::string name) const {
    while (StringRef(text).contains(name))
      name += "_";
    return name;
  }

  /// As the source has it, so that it follows a macro or a template's argument.
  std::optional<std::string> extentOf(const clang::ArraySubscriptExpr &element) const {
    const clang::Expr *array = wholeOf(&element);
    if (editor.ast.getAsConstantArrayType(array->getType())->getZExtSize() > mostElements)
      return std::nullopt;
    if (const clang::VarDecl *variable = variableNamed(array);
        variable && variable->getTypeSourceInfo())
      if (const auto type = variable->getTypeSourceInfo()
                                ->getTypeLoc()
                                .getUnqualifiedLoc()
                                .getAs<clang::ArrayTypeLoc>();
          type && type.getSizeExpr())
        if (const auto size = editor.textOf(type.getSizeExpr()->getSourceRange()))
          return llvm::all_of(*size, [](char c) { return llvm::isAlnum(c) || c == '_'; })
                     ? *size
                     : "(" + *size + ")";
    const auto name = editor.textOf(array->getSourceRange());
    return name ? std::optional(formatted("int(sizeof {0} / sizeof {0}[0])", *name)) : std::nullopt;
  }

  /// The assignment or increment of the access, if that is a whole statement with no other effect.
  const clang::Expr *updateOf(const Access &access) const {
    const Ancestry around = Ancestry(access.path).drop_back();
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
    Ancestry outer = around.drop_back();
    if (isa<clang::ExprWithCleanups>(outer.back()))
      statement = outer.consume_back();
    const auto *loop = dyn_cast<clang::ForStmt>(outer.back());
    const auto *branch = dyn_cast<clang::IfStmt>(outer.back());
    const bool whole =
        isa<clang::CompoundStmt>(outer.back()) || (loop && loop->getBody() == statement) ||
        (branch && (branch->getThen() == statement || branch->getElse() == statement));
    return whole && (value == nullptr || !mayChangeLocals(value)) &&
                   !mayChangeLocals(access.indexed->getIdx())
               ? update
               : nullptr;
  }

  /// A call can, only through a pointer or a reference that is not to const.
  bool mayChangeLocals(const clang::Expr *expression) const {
    bool changes = expression->HasSideEffects(editor.ast, /*IncludePossibleEffects=*/false);
    forEachStatement(expression, [&](Ancestry path) {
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

  /// A reference to the element would outlive the copy that stands in for it.
  static bool isRead(const Access &access) {
    const auto *cast = dyn_cast<clang::ImplicitCastExpr>(access.parent());
    if (cast == nullptr || cast->getCastKind() != clang::CK_NoOp)
      return cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue;
    const clang::Stmt *user = access.path[access.path.size() - 3];
    const auto *call = dyn_cast<clang::CallExpr>(user);
    return cast->getType().isConstQualified() &&
           (isa<clang::CXXConstructExpr>(user) ||
            (call != nullptr && !call->getType()->isPointerType()));
  }

  /// Each element is loaded before the choice: a choice between elements would be turned back into
  /// a choice between their addresses.
  bool select(const Access &access, Fix &fix) const {
    const clang::SourceRange range = access.whole().getSourceRange();
    const auto head = editor.textOf({range.getBegin(), access.indexed->getBase()->getEndLoc()});
    const auto upToIndex = editor.textOf({range.getBegin(), access.indexed->getEndLoc()});
    const auto all = editor.textOf(range);
    const auto index = editor.textOf(access.indexed->getIdx()->getSourceRange());
    const auto extent = extentOf(*access.indexed);
    const clang::Expr *update = updateOf(access);
    const clang::QualType type = access.whole().getType();
    if (!head || !upToIndex || !all || !index || !extent ||
        (update == nullptr && !isRead(access)) || type.isVolatileQualified() ||
        type->isArrayType() || access.whole().refersToBitField())
      return false;

    const std::string at = freshName("wanted");
    const std::string slot = freshName("slot");
    const std::string value = freshName("picked");
    const std::string held = freshName("element");
    const auto element = [&](StringRef position) {
      return formatted("{0}[{1}]{2}", *head, position, all->substr(upToIndex->size()));
    };
    const std::string indent = "\n" + editor.indentOf(range.getBegin());
    const auto lines = [&](const Strings &parts) {
      return indent + "  " + llvm::join(parts, indent + "  ");
    };
    const auto sweep = [&](int from, const std::string &assignment) {
      return lines({"#pragma unroll",
                    formatted("for (int {0} = {1}; {0} < {2}; ++{0}) {{", slot, from, *extent),
                    formatted("  const auto {0} = {1};", held, element(slot)), "  " + assignment,
                    "}"});
    };
    const std::string pick =
        lines({formatted("const int {0} = {1};", at, *index),
               formatted("auto {0} = {1};", value, element("0"))}) +
        sweep(1, formatted("{0} = {1} == {2} ? {3} : {0};", value, slot, at, held));
    std::vector<std::optional<Fix::Edit>> edits;
    if (update == nullptr) {
      edits = {editor.replace(range,
                              "[&] {" + pick + lines({"return " + value + ";"}) + indent + "}()")};
    } else {
      const auto end = clang::Lexer::findNextToken(update->getEndLoc(), editor.sources,
                                                   editor.ast.getLangOpts());
      if (!end || !end->is(clang::tok::semi))
        return false;
      edits = {editor.before(update->getSourceRange(), "{" + pick + indent + "  "),
               editor.replace(range, value),
               editor.after(end->getLocation(),
                            sweep(0, formatted("{0} = {1} == {2} ? {3} : {4};", element(slot), slot,
                                               at, value, held)) +
                                indent + "}")};
    }
    for (const auto &edit : edits)
      if (edit)
        fix.edits.push_back(*edit);
    return llvm::all_of(edits, [](const auto &edit) { return edit.has_value(); });
  }

  void addSelects(const clang::VarDecl &variable, llvm::ArrayRef<Access> list) {
    Fix fix{formatted("Index '{0}' through unrolled selects", variable.getName())};
    if (llvm::all_of(list, [&](const Access &access) { return select(access, fix); }))
      found.push_back({Rewrite::Kind::Selects,
                       std::move(fix),
                       Effect::KeepsMeaning,
                       {},
                       editor.at(variable.getLocation())});
  }

  /// Whether every pass through the loop at that depth makes the access, so that a count beyond the
  /// array's end would be a fault already.
  static bool isAlwaysMade(const Access &access, size_t depth) {
    bool always =
        llvm::all_of(Ancestry(access.path).drop_front(depth + 1), [](const clang::Stmt *part) {
          const auto *binary = dyn_cast<clang::BinaryOperator>(part);
          return isa<clang::CompoundStmt, clang::DeclStmt>(part) ||
                 (isa<clang::Expr>(part) && !isa<clang::ConditionalOperator>(part) &&
                  !(binary && binary->isLogicalOp()));
        });
    forEachStatement(access.path[depth], [&](Ancestry path) {
      always &= !isa<clang::ContinueStmt, clang::BreakStmt, clang::ReturnStmt, clang::GotoStmt>(
          path.back());
    });
    return always;
  }

  void addConstantBounds(const clang::VarDecl &variable, llvm::ArrayRef<Access> list) {
    Rewrite rewrite{Rewrite::Kind::ConstantBound,
                    {formatted("Give the loops over '{0}' a constant bound, and unroll them",
                               variable.getName())}};
    rewrite.about = editor.at(variable.getLocation());
    llvm::MapVector<const clang::Stmt *, bool> loops;
    for (const Access &access : list) {
      const clang::VarDecl *index = variableNamed(access.indexed->getIdx());
      const auto counted =
          llvm::find_if(access.path, [&](auto *each) { return index && counterOf(each) == index; });
      const auto extent = extentOf(*access.indexed);
      if (counted == access.path.end() || !extent)
        return;
      const size_t depth = counted - access.path.begin();
      const auto &loop = *llvm::cast<clang::ForStmt>(*counted);
      const auto [entry, added] = loops.try_emplace(&loop, false);
      entry->second |= isAlwaysMade(access, depth);
      if (!added)
        continue;

      const auto condition = editor.textOf(loop.getCond()->getSourceRange());
      const auto *block = dyn_cast<clang::CompoundStmt>(loop.getBody());
      const auto bound = editor.replace(loop.getCond()->getSourceRange(),
                                        formatted("{0} < {1}", index->getName(), *extent));
      const auto pragma = editor.pragma(
          loop, unrollPragmaOf(Ancestry(access.path).take_front(depth + 1)), "unroll");
      const auto guard =
          block ? editor.after(block->getLBracLoc(), formatted("\n{0}  if (!({1})) break;",
                                                               editor.indentOf(loop.getBeginLoc()),
                                                               condition.value_or("")))
                : editor.after(loop.getRParenLoc(),
                               formatted(" if (!({0})) break; else", condition.value_or("")));
      if (!condition || !bound || !pragma || !guard ||
          loop.getCond()->HasSideEffects(editor.ast, false))
        return;
      llvm::append_values(rewrite.fix.edits, *pragma, *bound, *guard);
    }
    if (llvm::is_contained(llvm::make_second_range(loops), false)) {
      rewrite.effect = Effect::NeedsPromise;
      rewrite.promises = {
          {Promise::Kind::LoopBound,
           formatted("the loops never count past the end of '{0}'", variable.getName())}};
    }
    found.push_back(std::move(rewrite));
  }

  const clang::FunctionDecl &function;
  const SourceEditor &editor;
  std::string text;
  llvm::MapVector<const clang::VarDecl *, std::vector<Access>> accesses;
  std::vector<Rewrite> found;
};

} // namespace

std::vector<Rewrite> indexRewrites(const clang::FunctionDecl &function,
                                   const SourceEditor &editor) {
  return IndexRewriter(function, editor).run();
}

} // namespace cuspill
