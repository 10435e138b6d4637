#include "launches/Terms.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/CheckedArithmetic.h>

namespace cuspill {
namespace {

using Kind = Term::Kind;

/// A deeper term is replaced by an unknown, which bounds every recursion over terms.
constexpr unsigned maxDepth = 160;

std::optional<int64_t> fold(clang::BinaryOperatorKind operation, int64_t a, int64_t b) {
  const bool shiftable = b >= 0 && b < 63;
  switch (operation) {
  case clang::BO_Add:
    return llvm::checkedAdd(a, b);
  case clang::BO_Sub:
    return llvm::checkedSub(a, b);
  case clang::BO_Mul:
    return llvm::checkedMul(a, b);
  case clang::BO_Div:
    return b > 0 ? std::optional(a / b) : std::nullopt;
  case clang::BO_Rem:
    return b > 0 ? std::optional(a % b) : std::nullopt;
  case clang::BO_Shl:
    return shiftable ? llvm::checkedMul(a, int64_t{1} << b) : std::nullopt;
  case clang::BO_Shr:
    return shiftable ? std::optional(a >> b) : std::nullopt;
  case clang::BO_And:
    return a & b;
  case clang::BO_Or:
    return a | b;
  case clang::BO_Xor:
    return a ^ b;
  case clang::BO_LT:
    return a < b;
  case clang::BO_EQ:
    return a == b;
  default:
    return std::nullopt;
  }
}

bool isAddress(const Term *term) {
  return term->kind == Kind::Declaration || term->kind == Kind::Object ||
         term->kind == Kind::Member;
}

bool isNegation(const Term *term) {
  return term->kind == Kind::Select && term->b->is(0) && term->c->is(1);
}

} // namespace

TermPool::TermPool() {
  smCount = &terms.emplace_back(Term{
      .kind = Kind::Unknown, .number = unknowns++, .origins = origin::input, .decidable = true});
  major = unknown(origin::capability);
  minor = unknown(origin::capability);
}

const Term *TermPool::intern(Term term) {
  for (const Term *operand : {term.a, term.b, term.c})
    if (operand != nullptr) {
      term.origins |= operand->origins;
      term.depth = std::max(term.depth, operand->depth + 1);
    }
  if (term.depth > maxDepth)
    return unknown(term.origins);
  const void *first = term.declaration ? static_cast<const void *>(term.declaration) : term.a;
  const Term *&slot =
      interned[{static_cast<unsigned>(term.kind), term.number, first, term.b, term.c}];
  if (slot == nullptr)
    slot = &terms.emplace_back(term);
  return slot;
}

const Term *TermPool::constant(int64_t value) {
  return intern({.kind = Kind::Constant, .number = value, .decidable = true});
}

const Term *TermPool::unknown(Origins origins) {
  return &terms.emplace_back(Term{.kind = Kind::Unknown,
                                  .number = unknowns++,
                                  .origins = origins != 0 ? origins : origin::input});
}

const Term *TermPool::declaration(const clang::Decl *declaration) {
  return intern({.kind = Kind::Declaration, .declaration = declaration, .decidable = true});
}

const Term *TermPool::object(unsigned index) {
  return intern({.kind = Kind::Object, .number = index});
}

const Term *TermPool::member(const Term *address, const Term *key) {
  return intern({.kind = Kind::Member, .a = address, .b = key});
}

const Term *TermPool::part(const Term *aggregate, const Term *key) {
  if (aggregate->is(0))
    return aggregate;
  if (aggregate->kind == Kind::Select) {
    if (const Term *known = partsOfSelects.lookup({aggregate, key}))
      return known;
    const Term *chosen = select(aggregate->a, part(aggregate->b, key), part(aggregate->c, key));
    return partsOfSelects[{aggregate, key}] = chosen;
  }
  if (aggregate->kind != Kind::Update)
    return intern({.kind = Kind::Part, .a = aggregate, .b = key, .origins = origin::input});
  if (aggregate->b == key)
    return aggregate->c;
  const Term *rest = part(aggregate->a, key);
  const bool runTimeIndex = aggregate->b->constant() && !key->constant() && !isAddress(key);
  return runTimeIndex ? select(binary(clang::BO_EQ, key, aggregate->b), aggregate->c, rest) : rest;
}

const Term *TermPool::without(const Term *aggregate, const Term *key) {
  if (aggregate->kind != Kind::Update)
    return aggregate;
  if (aggregate->b == key)
    return aggregate->a;
  const Term *rest = without(aggregate->a, key);
  return rest == aggregate->a
             ? aggregate
             : intern({.kind = Kind::Update, .a = rest, .b = aggregate->b, .c = aggregate->c});
}

const Term *TermPool::update(const Term *aggregate, const Term *key, const Term *value) {
  return intern({.kind = Kind::Update, .a = without(aggregate, key), .b = key, .c = value});
}

const Term *TermPool::zip(const Term *first, const Term *second,
                          llvm::function_ref<const Term *(const Term *, const Term *)> join) {
  llvm::SmallSetVector<const Term *, 8> keys;
  for (const Term *chain : {first, second})
    for (; chain->kind == Kind::Update; chain = chain->a)
      keys.insert(chain->b);
  const Term *joined = first;
  for (const Term *key : keys) {
    const Term *old = part(first, key);
    if (const Term *value = join(old, part(second, key)); value != old)
      joined = update(joined, key, value);
  }
  return joined;
}

const Term *TermPool::binary(clang::BinaryOperatorKind operation, const Term *left,
                             const Term *right) {
  const Term *const swappedLeft = right;
  const Term *const swappedRight = left;
  switch (operation) {
  case clang::BO_GT:
    return binary(clang::BO_LT, swappedLeft, swappedRight);
  case clang::BO_GE:
    return negation(binary(clang::BO_LT, left, right));
  case clang::BO_LE:
    return negation(binary(clang::BO_LT, swappedLeft, swappedRight));
  case clang::BO_NE:
    return negation(binary(clang::BO_EQ, left, right));
  default:
    break;
  }
  if (left->constant() && right->constant()) {
    const auto value = fold(operation, left->number, right->number);
    return value ? constant(*value) : unknown();
  }
  const bool commutes =
      operation == clang::BO_Add || operation == clang::BO_Mul || operation == clang::BO_EQ;
  if (commutes && left->constant())
    std::swap(left, right);
  if (left == right && (operation == clang::BO_EQ || operation == clang::BO_LT))
    return constant(operation == clang::BO_EQ);
  if (operation == clang::BO_EQ && right->is(0) && isAddress(left))
    return right;
  if (operation == clang::BO_EQ && right->is(0) && (left->isComparison() || isNegation(left)))
    return negation(left);
  if ((operation == clang::BO_Mul && right->is(1)) || (operation == clang::BO_Add && right->is(0)))
    return left;
  return intern({.kind = Kind::Binary,
                 .number = operation,
                 .a = left,
                 .b = right,
                 .decidable = left->decidable && right->decidable});
}

const Term *TermPool::select(const Term *condition, const Term *then, const Term *otherwise) {
  if (condition->constant())
    return condition->is(0) ? otherwise : then;
  if (then == otherwise)
    return then;
  if (isNegation(condition)) {
    std::swap(then, otherwise);
    condition = condition->a;
  }
  if (then->is(1) && otherwise->is(0))
    return condition;
  if (then->base() == otherwise->base())
    return zip(then, otherwise, [&](const Term *first, const Term *second) {
      return select(condition, first, second);
    });
  return intern({.kind = Kind::Select,
                 .a = condition,
                 .b = then,
                 .c = otherwise,
                 .decidable = then->decidable || otherwise->decidable});
}

} // namespace cuspill
