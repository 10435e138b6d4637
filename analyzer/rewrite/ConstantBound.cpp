// Makes each loop whose counter indexes a local array run to the array's length, and moves its old
// condition into a `break`. The loop can then be fully unrolled.
#include "rewrite/Rules.h"

#include <clang/AST/Expr.h>
#include <llvm/ADT/MapVector.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// Whether every iteration of the loop at `access.path[depth]` makes the access. If so, counting
/// past the array's end is already out of bounds, and the new bound changes no valid program.
bool runsInEveryIteration(const ArrayAccess &access, size_t depth) {
  bool always =
      llvm::all_of(StatementPath(access.path).drop_front(depth + 1), [](const clang::Stmt *part) {
        const auto *binary = dyn_cast<clang::BinaryOperator>(part);
        return isa<clang::CompoundStmt, clang::DeclStmt>(part) ||
               (isa<clang::Expr>(part) && !isa<clang::ConditionalOperator>(part) &&
                !(binary && binary->isLogicalOp()));
      });
  forEachStatement(access.path[depth], [&](StatementPath path) {
    always &= !isa<clang::ContinueStmt, clang::BreakStmt, clang::ReturnStmt, clang::GotoStmt>(
        path.back());
  });
  return always;
}

} // namespace

std::optional<Rewrite> proposeConstantBound(const IndexedArray &array, const SourceEditor &editor) {
  const clang::VarDecl &variable = *array.variable;
  Rewrite rewrite{Rewrite::Kind::ConstantBound,
                  {formatted("Give the loops over '{0}' a constant bound, and unroll them",
                             variable.getName())}};
  rewrite.about = editor.at(variable.getLocation());
  // For each loop, whether it accesses the array in every iteration.
  llvm::MapVector<const clang::Stmt *, bool> loops;
  for (const ArrayAccess &access : array.accesses) {
    const clang::VarDecl *index = referencedVariable(access.indexed->getIdx());
    const auto counted =
        llvm::find_if(access.path, [&](auto *each) { return index && counterOf(each) == index; });
    const auto extent = extentOf(*access.indexed, editor);
    if (counted == access.path.end() || !extent)
      return std::nullopt;
    const size_t depth = counted - access.path.begin();
    const auto &loop = *llvm::cast<clang::ForStmt>(*counted);
    const auto [entry, added] = loops.try_emplace(&loop, false);
    entry->second |= runsInEveryIteration(access, depth);
    if (!added)
      continue;

    const auto condition = editor.textOf(loop.getCond()->getSourceRange());
    const auto *block = dyn_cast<clang::CompoundStmt>(loop.getBody());
    const auto bound = editor.replace(loop.getCond()->getSourceRange(),
                                      formatted("{0} < {1}", index->getName(), *extent));
    const auto pragma = editor.pragma(
        loop, unrollPragmaOf(StatementPath(access.path).take_front(depth + 1)), "unroll");
    const auto guard =
        block ? editor.after(block->getLBracLoc(),
                             formatted("\n{0}  if (!({1})) break;",
                                       editor.indentOf(loop.getBeginLoc()), condition.value_or("")))
              : editor.after(loop.getRParenLoc(),
                             formatted(" if (!({0})) break; else", condition.value_or("")));
    if (!condition || !bound || !pragma || !guard ||
        loop.getCond()->HasSideEffects(editor.ast, false))
      return std::nullopt;
    llvm::append_values(rewrite.fix.edits, *pragma, *bound, *guard);
  }
  if (llvm::is_contained(llvm::make_second_range(loops), false)) {
    rewrite.effect = Effect::NeedsPromise;
    rewrite.promises = {
        {Promise::Kind::LoopBound,
         formatted("the loops never count past the end of '{0}'", variable.getName())}};
  }
  return rewrite;
}

} // namespace cuspill
