#include "rewrite/IndexedArrays.h"

#include "launches/VariableUses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeLoc.h>
#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

/// A longer array cannot be kept in registers beside anything else.
constexpr uint64_t maxElements = 128;

/// The array or struct of which the expression is an element or a member; null for any other.
const clang::Expr *aggregateOf(const clang::Stmt *part) {
  if (const auto *member = dyn_cast<clang::MemberExpr>(part))
    return member->isArrow() || !isa<clang::FieldDecl>(member->getMemberDecl())
               ? nullptr
               : member->getBase()->IgnoreParenImpCasts();
  const auto *element = dyn_cast<clang::ArraySubscriptExpr>(part);
  const clang::Expr *base = element ? element->getBase()->IgnoreParenImpCasts() : nullptr;
  return base != nullptr && base->getType()->isConstantArrayType() ? base : nullptr;
}

class IndexedArrayFinder {
public:
  explicit IndexedArrayFinder(const clang::FunctionDecl &function) : function(function) {}

  std::vector<IndexedArray> run() {
    forEachStatement(function.getBody(), [&](StatementPath path) { visit(path); });
    return std::move(arrays);
  }

private:
  /// Whether unrolling the enclosing loops would make the expression a constant. `assumed` is the
  /// variable whose own initialiser or loop is being examined, and counts as a constant.
  bool isConstantAfterUnrolling(const clang::Stmt *part, StatementPath around,
                                const clang::VarDecl *assumed = nullptr) const {
    const auto *expression = dyn_cast_or_null<clang::Expr>(part);
    if (expression == nullptr || expression->isValueDependent())
      return false;
    if (expression->isEvaluatable(function.getASTContext()))
      return true;
    const clang::VarDecl *variable = referencedVariable(expression);
    if (variable == nullptr)
      return isa<clang::BinaryOperator, clang::UnaryOperator, clang::ParenExpr, clang::CastExpr,
                 clang::ConditionalOperator>(part) &&
             llvm::all_of(part->children(), [&](auto *each) {
               return isConstantAfterUnrolling(each, around, assumed);
             });
    if (variable == assumed)
      return true;
    for (const auto [depth, statement] : llvm::enumerate(around))
      if (const auto *loop = dyn_cast<clang::ForStmt>(statement); counterOf(statement) == variable)
        return llvm::all_of(std::array{variable->getInit(), loop->getCond(), loop->getInc()},
                            [&, outer = around.take_front(depth)](const clang::Expr *each) {
                              return isConstantAfterUnrolling(each, outer, variable);
                            });
    return !isa<clang::ParmVarDecl>(variable) && isOnlyRead(*variable, function.getBody()) &&
           isConstantAfterUnrolling(variable->getInit(), around, variable);
  }

  void visit(StatementPath path) {
    const auto *element = dyn_cast<clang::ArraySubscriptExpr>(path.back());
    if (element == nullptr || aggregateOf(element) == nullptr ||
        isConstantAfterUnrolling(element->getIdx(), path))
      return;
    const clang::Expr *root = element;
    while (aggregateOf(root) != nullptr)
      root = aggregateOf(root);
    const clang::VarDecl *variable = referencedVariable(root);
    if (variable == nullptr || !variable->hasLocalStorage() ||
        variable->getType()->isReferenceType())
      return;
    size_t top = path.size() - 1;
    for (size_t at = top; at > 0 && isa<clang::Expr>(path[at - 1]); --at)
      if (aggregateOf(path[at - 1]) == path[top])
        top = at - 1;
    auto array = std::ranges::find(arrays, variable, &IndexedArray::variable);
    if (array == arrays.end())
      array = arrays.insert(array, {&function, variable});
    array->accesses.push_back({path.take_front(top + 1).vec(), element});
  }

  const clang::FunctionDecl &function;
  std::vector<IndexedArray> arrays;
};

} // namespace

const clang::Expr &ArrayAccess::whole() const { return *llvm::cast<clang::Expr>(path.back()); }

std::vector<IndexedArray> findIndexedArrays(const clang::FunctionDecl &function) {
  return IndexedArrayFinder(function).run();
}

std::optional<std::string> extentOf(const clang::ArraySubscriptExpr &element,
                                    const SourceEditor &editor) {
  const clang::Expr *array = aggregateOf(&element);
  if (editor.ast.getAsConstantArrayType(array->getType())->getZExtSize() > maxElements)
    return std::nullopt;
  if (const clang::VarDecl *variable = referencedVariable(array);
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

const clang::VarDecl *referencedVariable(const clang::Expr *expression) {
  const auto *reference = dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenImpCasts());
  return reference ? dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
}

const clang::VarDecl *counterOf(const clang::Stmt *statement) {
  const auto *loop = dyn_cast<clang::ForStmt>(statement);
  const auto *start = loop ? dyn_cast_or_null<clang::DeclStmt>(loop->getInit()) : nullptr;
  return start && start->isSingleDecl() && loop->getCond() && loop->getInc()
             ? dyn_cast<clang::VarDecl>(start->getSingleDecl())
             : nullptr;
}

} // namespace cuspill
