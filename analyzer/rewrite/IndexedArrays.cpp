#include "rewrite/IndexedArrays.h"

#include "launches/VariableUses.h"
#include "rewrite/ElementUses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

/// A longer array cannot be kept in registers beside anything else.
constexpr uint64_t maxElements = 128;

/// The variable, or a part of it, with zero for each index: "tile.rows[0]".
std::optional<std::string> pathTo(const clang::Expr *part) {
  if (const clang::VarDecl *variable = referencedVariable(part))
    return variable->getNameAsString();
  const auto outer = pathTo(aggregateOf(part));
  const auto *member = dyn_cast<clang::MemberExpr>(part);
  if (!outer || (member != nullptr && member->hasQualifier()))
    return std::nullopt;
  if (member == nullptr)
    return *outer + "[0]";
  const StringRef name = member->getMemberDecl()->getName();
  return name.empty() ? *outer : formatted("{0}.{1}", *outer, name);
}

class IndexedArrayFinder {
public:
  IndexedArrayFinder(const clang::FunctionDecl &function, Subscripts which)
      : function(function), which(which) {}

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
        (which == Subscripts::RunTime && isConstantAfterUnrolling(element->getIdx(), path)))
      return;
    const clang::Expr *root = element;
    while (aggregateOf(root) != nullptr)
      root = aggregateOf(root);
    const clang::VarDecl *variable = referencedVariable(root);
    if (variable == nullptr || !variable->hasLocalStorage() ||
        variable->getType()->isReferenceType())
      return;
    const StatementPath whole = toOutermostPart(path);
    if (useOf(whole).kind == ElementUse::Kind::None)
      return;
    auto array = std::ranges::find(arrays, variable, &IndexedArray::variable);
    if (array == arrays.end())
      array = arrays.insert(array, {&function, variable, {}, escapes(*variable)});
    array->accesses.push_back({whole.vec(), element});
  }

  const clang::FunctionDecl &function;
  Subscripts which;
  std::vector<IndexedArray> arrays;
};

} // namespace

const clang::Expr &ArrayAccess::whole() const { return *llvm::cast<clang::Expr>(path.back()); }

Location ArrayAccess::place(const SourceEditor &editor) const {
  return editor.at(indexed->getRBracketLoc());
}

Promise IndexedArray::promise() const {
  return {Promise::Kind::NoEscape,
          escapes
              ? formatted("nothing keeps a pointer or a reference into '{0}'", variable->getName())
              : ""};
}

std::vector<IndexedArray> findIndexedArrays(const clang::FunctionDecl &function, Subscripts which) {
  return IndexedArrayFinder(function, which).run();
}

std::optional<std::string> extentOf(const clang::ArraySubscriptExpr &element,
                                    const clang::ASTContext &ast) {
  const clang::Expr *array = aggregateOf(&element);
  const uint64_t length = ast.getAsConstantArrayType(array->getType())->getZExtSize();
  const auto path = pathTo(array);
  // An array of length 0 or 1 at the end of a struct is meant to be indexed past its end.
  if (!path || length > maxElements || (length < 2 && isa<clang::MemberExpr>(array)))
    return std::nullopt;
  return formatted("int(sizeof({0}) / sizeof({0}[0]))", *path);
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
