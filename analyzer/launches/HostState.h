// HostState: what host code has in memory at one point, and under which conditions it gets there.
#pragma once

#include "launches/Terms.h"

#include <vector>

namespace cuspill {

class HostState {
public:
  explicit HostState(TermPool &pool);

  const Term *load(const Term *address) const;
  void store(const Term *address, const Term *value);
  /// Whether the address is of a local object, or of a part of one.
  static bool isLocal(const Term *address);

  /// Ends the life of the objects from this index on.
  void release(unsigned firstObject);
  /// Drops what was written to globals and through unknown pointers.
  void forgetNonLocals() { objects.front() = objects.front()->base(); }

  /// Continues only where the condition holds.
  void require(const Term *condition);
  /// A copy that continues where the condition holds. This state continues where it does not.
  HostState fork(const Term *condition);
  /// Joins another path to this one. Paths must be joined in the reverse order of their forks for
  /// the guard to become as it was.
  void merge(const HostState &other);
  /// Makes unknown whatever a pass through a loop changed, and returns whether there was anything.
  /// The unknowns from `firstUnknown` on stand for any iteration's value already.
  bool widen(const HostState &after, int64_t firstUnknown);

  bool reachable = true;
  /// The conditions that all hold here, the outermost first.
  std::vector<const Term *> guard;

private:
  const Term *widened(const Term *before, const Term *after, int64_t firstUnknown);

  TermPool *pool;
  /// The first is all memory that is not local, keyed by pointer. The others are the local objects,
  /// or null.
  std::vector<const Term *> objects;
};

/// The address of the whole that the address is a part of.
inline const Term *objectOf(const Term *address) {
  return address->kind == Term::Kind::Member ? objectOf(address->a) : address;
}

} // namespace cuspill
