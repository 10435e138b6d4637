#include "launches/HostInterpreter.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuspill {
namespace {

constexpr unsigned maxIterations = 64;
/// Enough for a block size to double from 1 to 1024.
constexpr unsigned maxUndecidedIterations = 12;
/// The steps for which a loop is unrolled, if it launches and if it does not.
constexpr uint64_t launchingLoopSteps = 20000;
constexpr uint64_t otherLoopSteps = 600;

} // namespace

void HostInterpreter::executeLoop(const clang::Stmt &statement, const clang::Expr *condition,
                                  const clang::Stmt *declaration, const clang::Stmt *body,
                                  const clang::Expr *increment) {
  const auto holds = [&](bool first) {
    execute(declaration);
    return condition == nullptr || (first && llvm::isa<clang::DoStmt>(statement)) ? pool.constant(1)
                                                                                  : test(condition);
  };
  const auto *conjunction = llvm::dyn_cast_or_null<clang::BinaryOperator>(
      condition != nullptr ? condition->IgnoreParens() : nullptr);
  runLoop({&statement, holds, [&] { execute(body); }, increment,
           conjunction != nullptr && conjunction->getOpcode() == clang::BO_LAnd});
}

void HostInterpreter::executeRangeFor(const clang::CXXForRangeStmt &statement) {
  execute(statement.getInit());
  execute(statement.getRangeStmt());
  const auto &range = *llvm::cast<clang::VarDecl>(statement.getRangeStmt()->getSingleDecl());
  if (!state.reachable)
    return;
  const Term *list = load(frame->variables.lookup(&range));
  clang::QualType type = range.getType().getNonReferenceType();
  if (const clang::RecordDecl *record = type->getAsRecordDecl();
      record != nullptr && record->getName() == "array" && isInStandardLibrary(*record) &&
      !record->field_empty()) {
    list = pool.member(list, pool.declaration(*record->field_begin()));
    type = record->field_begin()->getType();
  }
  const clang::ConstantArrayType *array = ast.getAsConstantArrayType(type);
  const Term *length =
      array != nullptr ? pool.constant(array->getSExtSize()) : pool.part(load(list), lengthKey());
  const Term *position = allocate(length->constant() ? pool.constant(0) : pool.unknown());
  const auto holds = [&](bool /*first*/) {
    return pool.binary(clang::BO_LT, load(position), length);
  };
  const auto body = [&] {
    const clang::VarDecl &element = *statement.getLoopVariable();
    const Term *at = load(position);
    const Term *address = pool.member(list, at);
    const Term *&object = frame->variables[&element];
    object = object != nullptr ? object : allocate(nullptr);
    state.store(object, element.getType()->isReferenceType() ? address : load(address));
    state.store(position, pool.binary(clang::BO_Add, at, pool.constant(1)));
    execute(statement.getBody());
  };
  runLoop({&statement, holds, body});
}

/// The path on which the condition fails waits among the breaks.
void HostInterpreter::iterate(const Loop &loop, const Term *condition) {
  if (!condition->is(1))
    frame->breaks.push_back(state.fork(pool.negation(condition)));
  if (!state.reachable)
    return;
  const size_t continues = frame->continues.size();
  loop.body();
  rejoin(frame->continues, continues);
  if (loop.increment != nullptr && state.reachable)
    evaluate(loop.increment);
}

void HostInterpreter::runLoop(const Loop &loop) {
  const bool launches = graph.leadsToLaunch(loop.statement);
  const uint64_t unrollingEnds =
      std::min(detailEnds, steps + (launches ? launchingLoopSteps : otherLoopSteps));
  const llvm::SaveAndRestore detail(detailEnds, launches ? detailEnds : unrollingEnds);
  const size_t breaks = frame->breaks.size();
  for (unsigned count = 0; state.reachable; ++count) {
    const HostState before = state;
    const Term *condition = loop.test(count == 0);
    // The first iteration always runs as it is, since `do { … } while (0)` has no other.
    const bool affordable = count == 0 || (count < maxIterations && steps < unrollingEnds);
    if (condition->is(0))
      break;
    if (condition->constant() && affordable) {
      iterate(loop, condition);
      continue;
    }
    state = before;
    if (launches || !loop.mayBeBounded || !unrollBounded(loop))
      summarize(loop);
    break;
  }
  rejoin(frame->breaks, breaks);
}

/// Unrolls a loop such as `while (t < n && t < 1024) t *= 2`, or else changes nothing.
bool HostInterpreter::unrollBounded(const Loop &loop) {
  const HostState before = state;
  const size_t breaks = frame->breaks.size();
  const size_t returns = frame->returns.size();
  for (unsigned count = 0; count < maxUndecidedIterations && state.reachable && steps < detailEnds;
       ++count)
    iterate(loop, loop.test(false));
  if (!state.reachable)
    return true;
  frame->breaks.resize(breaks, before);
  frame->returns.resize(returns, before);
  state = before;
  return false;
}

/// Makes unknown what the remaining iterations may change, and keeps one pass on those values.
void HostInterpreter::summarize(const Loop &loop) {
  const int64_t firstUnknown = pool.nextUnknown();
  const size_t breaks = frame->breaks.size();
  const size_t returns = frame->returns.size();
  const size_t launches = effects.launches.size();
  HostState head = state;
  for (;;) {
    iterate(loop, loop.test(false));
    if (!head.widen(state, firstUnknown))
      break;
    frame->breaks.resize(breaks, head);
    frame->returns.resize(returns, head);
    effects.launches.resize(launches);
    state = head;
  }
  state.reachable = false;
  rejoin(frame->breaks, breaks);
  // What ended the loop is no condition on the code after it, unless it asked for a limit.
  const size_t outer = std::min(head.guard.size(), state.guard.size());
  state.guard.erase(
      std::remove_if(state.guard.begin() + static_cast<ptrdiff_t>(outer), state.guard.end(),
                     [](const Term *condition) {
                       return (condition->origins & ~(origin::input | origin::status)) == 0;
                     }),
      state.guard.end());
}

} // namespace cuspill
