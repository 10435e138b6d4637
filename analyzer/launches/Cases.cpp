#include "launches/Cases.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CheckedArithmetic.h>

namespace cuspill {
namespace {

using Kind = Term::Kind;

constexpr unsigned maxSplits = 96;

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

Assumptions::Assumptions(TermPool &pool, llvm::ArrayRef<const Term *> guard) : pool(&pool) {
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
    Assumptions further = *this;
    further.add(choice, outcome);
    return further.canHold(condition, budget);
  });
}

bool Assumptions::canHold() const {
  const auto holds = [&](const Term *condition) {
    unsigned budget = maxSplits;
    return canHold(condition, budget);
  };
  // Each is tried alone, which keeps the work linear in the length of a guard.
  return holds(pool->constant(1)) && llvm::all_of(compound, holds);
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
    if (choice == nullptr || ++splits > maxSplits) {
      cases.push_back(std::move(next));
      continue;
    }
    for (const Term *condition : {pool->negation(choice), choice})
      open.emplace_back(next).assume(condition);
  }
  return cases;
}

} // namespace cuspill
