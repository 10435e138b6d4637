#include "launches/Cases.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CheckedArithmetic.h>

namespace cuspill {
namespace {

using Kind = Term::Kind;

/// The splits for the cases of some values, and for trying one condition.
constexpr unsigned maxSplits = 96;
constexpr unsigned maxTrialSplits = 24;
/// A deeper condition sums up many paths, as after a loop that may exit, and is taken to hold.
constexpr unsigned maxConditionDepth = 32;
/// More than any GPU has.
constexpr int64_t maxSms = 256;

void forEachUnknown(const Term *term, llvm::SmallDenseSet<const Term *, 16> &seen,
                    llvm::function_ref<void(const Term *)> function) {
  if (term == nullptr || term->origins == 0 || !seen.insert(term).second)
    return;
  if (term->kind != Kind::Select && term->kind != Kind::Binary)
    function(term);
  else
    for (const Term *operand : {term->a, term->b, term->c})
      forEachUnknown(operand, seen, function);
}

/// A comparison with no Select in it on which a Select of the term depends; null if it has none.
const Term *firstChoice(const Term *term, llvm::SmallDenseSet<const Term *> &seen) {
  if ((term->kind != Kind::Select && term->kind != Kind::Binary) || !seen.insert(term).second)
    return nullptr;
  if (const Term *inner = firstChoice(term->a, seen))
    return inner;
  return term->kind == Kind::Select ? term->a : firstChoice(term->b, seen);
}

const Term *firstChoice(const Term *term) {
  llvm::SmallDenseSet<const Term *> seen;
  return firstChoice(term, seen);
}

} // namespace

std::vector<const Term *> relevantTo(llvm::ArrayRef<const Term *> values,
                                     llvm::ArrayRef<const Term *> guard) {
  std::vector<const Term *> kept;
  llvm::copy_if(guard, std::back_inserter(kept),
                [](const Term *condition) { return condition->depth <= maxConditionDepth; });
  llvm::DenseMap<const Term *, unsigned> uses;
  for (const Term *term : llvm::concat<const Term *const>(values, kept)) {
    llvm::SmallDenseSet<const Term *, 16> seen;
    forEachUnknown(term, seen, [&](const Term *unknown) { ++uses[unknown]; });
  }
  llvm::erase_if(kept, [&](const Term *condition) {
    bool relevant = (condition->origins & origin::capability) != 0;
    llvm::SmallDenseSet<const Term *, 16> seen;
    forEachUnknown(condition, seen, [&](const Term *unknown) { relevant |= uses[unknown] > 1; });
    // A test of a chosen value, such as `min(n, 512) > 512`, can fail all by itself.
    return !relevant && llvm::none_of(seen, [](const Term *part) {
      return part->kind == Kind::Binary &&
             (part->a->kind == Kind::Select || part->b->kind == Kind::Select);
    });
  });
  return kept;
}

Assumptions Assumptions::about(Origins origins) const {
  Assumptions fewer(*solver, {});
  for (const auto &[term, range] : ranges)
    if ((term->origins & origins) != 0)
      fewer.ranges[term] = range;
  llvm::copy_if(compound, std::back_inserter(fewer.compound),
                [&](const Term *condition) { return (condition->origins & origins) != 0; });
  return fewer;
}

void Solver::renew() {
  constexpr uint64_t launchWork = 30'000;
  constexpr uint64_t fileWork = 600'000;
  // Enough is always left for a launch with plain conditions.
  constexpr uint64_t leastWork = 200;
  workEnds = work + (work < fileWork ? launchWork : leastWork);
}

Assumptions::Assumptions(Solver &solver, llvm::ArrayRef<const Term *> guard)
    : solver(&solver), pool(&solver.pool) {
  for (const Term *condition : guard)
    add(condition, true);
}

void Assumptions::assume(const Term *condition) {
  tested |= condition->origins;
  add(condition, true);
}

void Assumptions::narrow(const Term *term, Range range) {
  Range &known = ranges[term];
  known = {std::max(known.low, range.low), std::min(known.high, range.high)};
  resolved.clear();
  derivedRanges.clear();
}

void Assumptions::add(const Term *condition, bool outcome) {
  condition = resolve(condition);
  if (condition->constant()) {
    contradictory |= condition->is(0) == outcome;
    return;
  }
  if (condition->kind == Kind::Select &&
      (condition->b->is(!outcome) || condition->c->is(!outcome))) {
    const bool taken = condition->c->is(!outcome);
    add(condition->a, taken);
    add(taken ? condition->b : condition->c, outcome);
    return;
  }
  if (firstChoice(condition) != nullptr) {
    compound.push_back(outcome ? condition : pool->negation(condition));
    return;
  }
  narrow(condition, {outcome, outcome});
  if (!condition->isComparison())
    return;
  // Neither limit can overflow: decide() has settled a comparison with an extreme value.
  const auto left = condition->a->constant();
  const auto right = condition->b->constant();
  if (condition->is(clang::BO_EQ)) {
    if (outcome && right)
      narrow(condition->a, {*right, *right});
  } else if (right) {
    narrow(condition->a, outcome ? Range{.high = *right - 1} : Range{.low = *right});
  } else if (left) {
    narrow(condition->b, outcome ? Range{.low = *left + 1} : Range{.high = *left});
  }
}

Assumptions::Range Assumptions::combine(clang::BinaryOperatorKind operation, Range left,
                                        Range right) {
  const auto bound = [&](int64_t a, int64_t b, int64_t none) -> int64_t {
    if (a == none || b == none)
      return none;
    switch (operation) {
    case clang::BO_Add:
      return llvm::checkedAdd(a, b).value_or(none);
    case clang::BO_Mul:
      return llvm::checkedMul(a, b).value_or(none);
    default:
      return a / b;
    }
  };
  const bool byPositiveConstant = right.low == right.high && right.low > 0;
  if (byPositiveConstant && operation == clang::BO_Rem)
    return {-right.low, right.low - 1};
  if (byPositiveConstant && operation == clang::BO_Sub)
    return combine(clang::BO_Add, left, {-right.low, -right.low});
  if (operation == clang::BO_And && right.low == right.high)
    return {.high = right.low >= 0 ? right.low : left.high};
  if (operation == clang::BO_Add ||
      (byPositiveConstant && (operation == clang::BO_Mul || operation == clang::BO_Div)))
    return {bound(left.low, right.low, INT64_MIN), bound(left.high, right.high, INT64_MAX)};
  // The factors of a size are not negative.
  if (operation == clang::BO_Mul && left.high >= 0 && right.high >= 0)
    return {.high = bound(left.high, right.high, INT64_MAX)};
  return {};
}

Assumptions::Range Assumptions::rangeOf(const Term *term) const {
  if (term->constant())
    return {term->number, term->number};
  if (const auto known = derivedRanges.find(term); known != derivedRanges.end())
    return known->second;
  Range range = ranges.lookup(term);
  if (term == pool->smCount)
    range = {std::max<int64_t>(range.low, 1), std::min(range.high, maxSms)};
  if (term->kind == Kind::Binary) {
    const auto outcome = term->isComparison() ? decide(term) : std::nullopt;
    const Range derived = outcome ? Range{*outcome, *outcome}
                                  : combine(static_cast<clang::BinaryOperatorKind>(term->number),
                                            rangeOf(term->a), rangeOf(term->b));
    range = {std::max(range.low, derived.low), std::min(range.high, derived.high)};
  }
  return derivedRanges[term] = range;
}

std::optional<bool> Assumptions::decide(const Term *comparison) const {
  const Range left = rangeOf(comparison->a);
  const Range right = rangeOf(comparison->b);
  if (comparison->is(clang::BO_LT))
    return left.high < right.low || left.low >= right.high ? std::optional(left.high < right.low)
                                                           : std::nullopt;
  if (left.high < right.low || right.high < left.low)
    return false;
  return left.low == right.high && left.high == right.low ? std::optional(true) : std::nullopt;
}

const Term *Assumptions::resolve(const Term *term) const {
  if (term->constant())
    return term;
  if (const Term *known = resolved.lookup(term))
    return known;
  ++solver->work;
  const Term *result = term;
  if (term->kind == Kind::Select) {
    const Term *condition = resolve(term->a);
    if (condition->constant())
      result = resolve(condition->is(0) ? term->c : term->b);
    else
      result = pool->select(condition, resolve(term->b), resolve(term->c));
  } else if (term->kind == Kind::Binary) {
    result = pool->binary(static_cast<clang::BinaryOperatorKind>(term->number), resolve(term->a),
                          resolve(term->b));
  }
  for (const Term *form : {term, result})
    if (const Range range = rangeOf(form); range.low == range.high)
      result = pool->constant(range.low);
  return resolved[term] = result;
}

std::optional<int64_t> Assumptions::statedMaximum(const Term *term) const {
  const int64_t high = ranges.lookup(resolve(term)).high;
  return high == INT64_MAX ? std::nullopt : std::optional(high);
}

bool Assumptions::canHold(const Term *condition, unsigned &budget) const {
  if (contradictory || llvm::any_of(ranges, [&](const auto &known) {
        const Range range = rangeOf(known.first);
        return range.low > range.high;
      }))
    return false;
  condition = resolve(condition);
  const Term *choice = firstChoice(condition);
  if (choice == nullptr || budget == 0)
    return !condition->is(0);
  --budget;
  return llvm::any_of(std::array{true, false}, [&](bool outcome) {
    Assumptions further(*solver, {});
    further.ranges = ranges;
    further.add(choice, outcome);
    return further.canHold(condition, budget);
  });
}

bool Assumptions::canHold() const {
  const auto holds = [&](const Term *condition) {
    unsigned budget = maxTrialSplits;
    return canHold(condition, budget);
  };
  // Each is tried alone, which keeps the work linear in the length of a guard.
  return holds(pool->constant(1)) && llvm::all_of(compound, [&](const Term *condition) {
           condition = resolve(condition);
           if (solver->satisfiable.contains(condition) || solver->exhausted())
             return !condition->is(0);
           return holds(condition) && solver->satisfiable.insert(condition).second;
         });
}

std::vector<Assumptions> Assumptions::split(llvm::ArrayRef<const Term *> values) const {
  std::vector<Assumptions> cases;
  std::vector<Assumptions> open{*this};
  for (unsigned splits = 0; !open.empty();) {
    Assumptions next = std::move(open.back());
    open.pop_back();
    if (!next.canHold())
      continue;
    const Term *choice = nullptr;
    for (const Term *value : values)
      if (value = next.resolve(value); choice == nullptr && value->decidable)
        choice = firstChoice(value);
    if (choice == nullptr || ++splits > maxSplits || solver->exhausted()) {
      cases.push_back(std::move(next));
      continue;
    }
    for (const Term *condition : {pool->negation(choice), choice})
      open.emplace_back(next).assume(condition);
  }
  return cases;
}

} // namespace cuspill
