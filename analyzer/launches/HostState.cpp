#include "launches/HostState.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace cuspill {

using Kind = Term::Kind;

namespace {

/// An address that has been chosen more often than this is not followed.
constexpr unsigned maxAddressDepth = 24;

} // namespace

HostState::HostState(TermPool &pool) : pool(&pool), objects{pool.unknown()} {}

bool HostState::isLocal(const Term *address) {
  if (address->kind == Kind::Select)
    return address->depth <= maxAddressDepth && isLocal(address->b) && isLocal(address->c);
  return address->kind == Kind::Member ? isLocal(address->a) : address->kind == Kind::Object;
}

const Term *HostState::load(const Term *address) const {
  switch (address->kind) {
  case Kind::Object: {
    const auto index = static_cast<size_t>(address->number);
    return index < objects.size() && objects[index] ? objects[index] : pool->unknown();
  }
  case Kind::Member:
    return pool->part(load(address->a), address->b);
  case Kind::Select:
    return std::max(address->b->depth, address->c->depth) > maxAddressDepth
               ? pool->unknown(address->origins)
               : pool->select(address->a, load(address->b), load(address->c));
  case Kind::Constant:
    return pool->unknown();
  default:
    return pool->part(objects.front(), address);
  }
}

void HostState::store(const Term *address, const Term *value) {
  switch (address->kind) {
  case Kind::Object:
    objects.resize(std::max<size_t>(objects.size(), address->number + 1));
    objects[address->number] = value;
    break;
  case Kind::Member:
    // A store at a run-time index may change any element.
    store(address->a, address->b->constant() || address->b->kind == Kind::Declaration
                          ? pool->update(load(address->a), address->b, value)
                          : pool->unknown(value->origins));
    break;
  case Kind::Select:
    if (std::max(address->b->depth, address->c->depth) <= maxAddressDepth) {
      store(address->b, pool->select(address->a, value, load(address->b)));
      store(address->c, pool->select(address->a, load(address->c), value));
    }
    break;
  case Kind::Constant:
    break;
  default:
    objects.front() = pool->update(objects.front(), address, value);
  }
}

void HostState::release(unsigned firstObject) {
  objects.resize(std::min<size_t>(objects.size(), firstObject));
}

void HostState::require(const Term *condition) {
  if (condition->is(0) || llvm::is_contained(guard, pool->negation(condition)))
    reachable = false;
  else if (!condition->constant() && !llvm::is_contained(guard, condition))
    guard.push_back(condition);
}

HostState HostState::fork(const Term *condition) {
  HostState taken = *this;
  taken.require(condition);
  require(pool->negation(condition));
  return taken;
}

void HostState::merge(const HostState &other) {
  if (!other.reachable)
    return;
  if (!reachable) {
    *this = other;
    return;
  }
  const size_t shared = std::ranges::mismatch(guard, other.guard).in1 - guard.begin();
  const auto conjunction = [&](llvm::ArrayRef<const Term *> conditions) {
    const Term *all = pool->constant(1);
    for (const Term *condition : llvm::reverse(conditions))
      all = pool->both(condition, all);
    return all;
  };
  const auto mine = llvm::ArrayRef(guard).drop_front(shared);
  const auto theirs = llvm::ArrayRef(other.guard).drop_front(shared);
  const Term *isTheirs = nullptr;
  const Term *isEither = nullptr;
  if (!mine.empty() && !theirs.empty() && theirs.front() == pool->negation(mine.front())) {
    isTheirs = theirs.front();
    isEither =
        pool->select(isTheirs, conjunction(theirs.drop_front()), conjunction(mine.drop_front()));
  } else if (theirs.empty()) {
    isTheirs = pool->negation(mine.empty() ? pool->truth(pool->unknown()) : conjunction(mine));
    isEither = pool->constant(1);
  } else {
    isTheirs = conjunction(theirs);
    isEither = pool->either(isTheirs, conjunction(mine));
  }
  guard.resize(shared);
  require(isEither);
  objects.resize(std::max(objects.size(), other.objects.size()));
  for (auto [object, their] : llvm::zip(objects, other.objects))
    if (their != nullptr && their != object)
      object = object == nullptr ? their : pool->select(isTheirs, their, object);
}

const Term *HostState::widened(const Term *before, const Term *after, int64_t firstUnknown) {
  if (before == after || (before->kind == Kind::Unknown && before->number >= firstUnknown))
    return before;
  if (before->base() != after->base())
    return pool->unknown(before->origins | after->origins);
  return pool->zip(before, after, [&](const Term *first, const Term *second) {
    return widened(first, second, firstUnknown);
  });
}

bool HostState::widen(const HostState &after, int64_t firstUnknown) {
  // Each pass may write through new pointers, so what is not local is dropped as a whole.
  bool changed = after.reachable && objects.front() != after.objects.front() &&
                 objects.front() != objects.front()->base();
  if (changed)
    forgetNonLocals();
  for (auto [object, later] : llvm::drop_begin(llvm::zip(objects, after.objects)))
    if (after.reachable && object != nullptr && later != nullptr) {
      const Term *any = widened(object, later, firstUnknown);
      changed |= std::exchange(object, any) != any;
    }
  return changed;
}

} // namespace cuspill
