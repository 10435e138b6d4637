// Adds the suffix `f` to double literals that promote float arithmetic to double.
#include "rewrite/Rules.h"

#include <clang/AST/Expr.h>

namespace cuspill {
namespace {

bool hasType(const clang::Expr &expression, clang::BuiltinType::Kind kind) {
  return expression.getType()->isSpecificBuiltinType(kind);
}

/// Whether floats are widened in the expression, and literals are its only doubles.
bool widensFloats(const clang::Stmt *expression) {
  bool widens = false;
  bool intended = false;
  forEachStatement(expression, [&](StatementPath path) {
    const auto *part = llvm::dyn_cast<clang::Expr>(path.back());
    if (part == nullptr || !hasType(*part, clang::BuiltinType::Double))
      return;
    const auto *cast = llvm::dyn_cast<clang::ImplicitCastExpr>(part);
    widens |= cast != nullptr && hasType(*cast->getSubExpr(), clang::BuiltinType::Float);
    intended |= part->isLValue() || llvm::isa<clang::ExplicitCastExpr>(part);
  });
  return widens && !intended;
}

} // namespace

std::optional<Rewrite> proposeFloatLiterals(const KernelSite &site, const SourceEditor &editor) {
  std::vector<Fix::Edit> edits;
  const auto visit = [&](StatementPath path) {
    const auto *literal = llvm::dyn_cast<clang::FloatingLiteral>(path.back());
    if (literal == nullptr || !hasType(*literal, clang::BuiltinType::Double) ||
        !literal->getLocation().isFileID())
      return;
    const clang::Stmt *fullExpression = *llvm::find_if(path, llvm::IsaPred<clang::Expr>);
    if (widensFloats(fullExpression))
      if (const auto edit = editor.after(literal->getSourceRange(), "f"))
        edits.push_back(*edit);
  };
  for (const clang::FunctionDecl *function : site.functions)
    forEachStatement(function->getBody(), visit);
  return Rewrite{
      .kind = Rewrite::Kind::FloatLiterals,
      .fix = {"Write the literals beside floats as floats", withoutDuplicates(std::move(edits))},
      .effect = Effect::ChangesNumerics};
}

} // namespace cuspill
