// Makes each loop whose counter indexes a local array run to the array's length, and moves its old
// condition into a `break`. The loop can then be fully unrolled.
#include "rewrite/Rules.h"

#include "launches/VariableUses.h"
#include "rewrite/ElementUses.h"
#include "rewrite/SideEffects.h"

#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/xxhash.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// The loop whose counter is the index of an access.
struct CountedLoop {
  /// From the function's body to the loop.
  StatementPath path;
  /// The new condition.
  std::string bound;
  /// Every iteration makes the access. To count past the array's end is then out of bounds already,
  /// so the new bound changes no valid program.
  bool isProved = false;

  const clang::ForStmt &loop() const { return *llvm::cast<clang::ForStmt>(path.back()); }
};

bool runsInEveryIteration(const ArrayAccess &access, const clang::ForStmt &loop, size_t depth) {
  const auto isUnconditional = [](const clang::Stmt *part) {
    const auto *binary = dyn_cast<clang::BinaryOperator>(part);
    return isa<clang::CompoundStmt, clang::DeclStmt>(part) ||
           (isa<clang::Expr>(part) && !isa<clang::AbstractConditionalOperator>(part) &&
            !(binary && binary->isLogicalOp()));
  };
  const ElementUse::Kind use = useOf(access.path).kind;
  bool always = llvm::all_of(StatementPath(access.path).drop_front(depth + 1), isUnconditional) &&
                (use == ElementUse::Kind::Load || use == ElementUse::Kind::Update) &&
                isOnlyRead(*counterOf(&loop), loop.getBody()) && !mayEndThread(loop.getBody());
  forEachStatement(loop.getBody(), [&](StatementPath path) {
    always &= !isa<clang::ContinueStmt, clang::BreakStmt, clang::ReturnStmt, clang::GotoStmt>(
        path.back());
  });
  return always;
}

std::optional<CountedLoop> loopOf(const IndexedArray &array, const ArrayAccess &access,
                                  const SourceEditor &editor) {
  const clang::VarDecl *index = referencedVariable(access.indexed->getIdx());
  const auto counted =
      llvm::find_if(access.path, [&](auto *each) { return index && counterOf(each) == index; });
  const auto extent = extentOf(*access.indexed, editor.ast);
  if (counted == access.path.end() || !extent || !access.place(editor).known())
    return std::nullopt;
  const size_t depth = counted - access.path.begin();
  const auto &loop = *llvm::cast<clang::ForStmt>(*counted);
  // The new condition names the array, and the old one is evaluated once less.
  if (access.path[depth + 1] != loop.getBody() || !index->getType()->isIntegerType() ||
      loop.getConditionVariable() != nullptr || mayHaveEffects(loop.getCond(), editor.ast) ||
      !editor.sources.isBeforeInTranslationUnit(array.variable->getLocation(), loop.getBeginLoc()))
    return std::nullopt;
  return CountedLoop{StatementPath(access.path).take_front(depth + 1),
                     formatted("{0} < {1}", index->getName(), *extent),
                     runsInEveryIteration(access, loop, depth)};
}

/// The result is empty if the loop cannot be edited.
std::vector<Fix::Edit> editsFor(const CountedLoop &counted, const clang::FunctionDecl &function,
                                const SourceEditor &editor) {
  const clang::ForStmt &loop = counted.loop();
  const auto header = editor.spanOf({loop.getBeginLoc(), loop.getRParenLoc()});
  const auto condition = editor.spanOf(loop.getCond()->getSourceRange());
  const clang::SourceLocation present = unrollPragmaOf(counted.path);
  const auto pragma = editor.pragma(function, loop, present, "unroll");
  if (!header || !condition || !pragma || header->text.contains('#'))
    return {};
  const std::string indent = "\n" + editor.indentOf(loop.getBeginLoc());
  const std::string guard = formatted("if (!({0})) break;", condition->text);
  if (mayRunOnHost(function)) {
    const size_t start = condition->text.data() - header->text.data();
    auto edits = editor.replaceOnDevice(
        *header,
        formatted("{0}{1}{2}{3} {4} else", present.isValid() ? "" : "#pragma unroll" + indent,
                  header->text.take_front(start), counted.bound,
                  header->text.drop_front(start + condition->text.size()), guard));
    if (present.isValid() && !edits.empty())
      edits.push_back(*pragma);
    return edits;
  }
  const auto *block = dyn_cast<clang::CompoundStmt>(loop.getBody());
  const auto bound = editor.replace(loop.getCond()->getSourceRange(), counted.bound);
  const auto check = block ? editor.after(block->getLBracLoc(), indent + "  " + guard)
                           : editor.after(loop.getRParenLoc(), " " + guard + " else");
  return bound && check ? std::vector{*pragma, *bound, *check} : std::vector<Fix::Edit>();
}

} // namespace

Reading readingForConstantBound(const IndexedArray &array, const ArrayAccess &access,
                                const SourceEditor &editor) {
  Reading reading{{Premise::Kind::ConstantBound, access.place(editor)}, array.promise()};
  const auto counted = loopOf(array, access, editor);
  if (!counted)
    return reading;
  const Location place = editor.at(counted->loop().getCond()->getBeginLoc());
  reading.premise.form = llvm::xxh3_64bits(formatted(
      "{0}:{1} {2} {3}", place.line, place.column, counted->bound, mayRunOnHost(*array.function)));
  if (!counted->isProved)
    reading.promise = {
        Promise::Kind::LoopBound,
        formatted("the loops never count past the end of '{0}'", array.variable->getName())};
  return reading;
}

std::optional<Rewrite> proposeConstantBound(const IndexedArray &array, const SourceEditor &editor) {
  // Each loop takes its bound from one access: the first that proves it, or else the first.
  llvm::MapVector<const clang::Stmt *, std::pair<const ArrayAccess *, CountedLoop>> loops;
  for (const ArrayAccess &access : array.accesses) {
    const auto counted = loopOf(array, access, editor);
    if (!counted)
      return std::nullopt;
    if (auto &[witness, known] = loops[&counted->loop()];
        witness == nullptr || (counted->isProved && !known.isProved))
      std::tie(witness, known) = std::pair(&access, *counted);
  }
  Rewrite rewrite{.kind = Rewrite::Kind::ConstantBound,
                  .fix = {formatted("Give the loops over '{0}' a constant bound, and unroll them",
                                    array.variable->getName())},
                  .about = editor.at(array.variable->getLocation())};
  for (const auto &[witness, counted] : llvm::make_second_range(loops)) {
    const std::vector<Fix::Edit> edits = editsFor(counted, *array.function, editor);
    if (edits.empty())
      return std::nullopt;
    llvm::append_range(rewrite.fix.edits, edits);
    const Reading reading = readingForConstantBound(array, *witness, editor);
    rewrite.fix.premises.push_back(reading.premise);
    if (!reading.promise.text.empty())
      rewrite.require(reading.promise);
  }
  return rewrite;
}

} // namespace cuspill
