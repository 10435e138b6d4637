// Splits symbolic values into the cases that can occur together. `min(n, 1024)` has two, and only
// one under `if (n <= 512)`. Start at Assumptions::split().
#pragma once

#include "launches/Terms.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>

#include <vector>

namespace cuspill {

/// The conditions of a guard that can bear on the values or on each other. The rest, such as the
/// tests of errors and of results before a launch, would only cost time.
std::vector<const Term *> relevantTo(llvm::ArrayRef<const Term *> values,
                                     llvm::ArrayRef<const Term *> guard);

/// What all the Assumptions about one file share. It bounds their work.
struct Solver {
  explicit Solver(TermPool &pool) : pool(pool) {}

  /// Allows the work for one launch, as far as the file's allowance goes.
  void renew();
  /// From here on nothing is split, and conditions are taken to hold.
  bool exhausted() const { return work > workEnds; }

  TermPool &pool;
  /// The conditions that have been found to be able to hold.
  llvm::DenseSet<const Term *> satisfiable;
  /// The terms that have been resolved.
  uint64_t work = 0;
  uint64_t workEnds = 0;
};

/// The conditions that hold on one path through host code.
class Assumptions {
public:
  /// Each condition of the guard holds.
  Assumptions(Solver &solver, llvm::ArrayRef<const Term *> guard);

  /// The cases that can occur and in which no more is to be learnt about the values. If there are
  /// too many, the rest are left unsplit.
  std::vector<Assumptions> split(llvm::ArrayRef<const Term *> values) const;

  /// Adds a condition.
  void assume(const Term *condition);
  /// False only if the conditions are known to contradict each other.
  bool canHold() const;
  /// Only the conditions that have one of the origins.
  Assumptions about(Origins origins) const;

  /// The term with what the conditions decide filled in.
  const Term *resolve(const Term *term) const;
  /// The limit that a condition such as `n <= 512` puts on exactly this term.
  std::optional<int64_t> statedMaximum(const Term *term) const;

  /// The origins of the conditions that were assumed after the guard.
  Origins tested = 0;

private:
  struct Range {
    int64_t low = INT64_MIN;
    int64_t high = INT64_MAX;
  };
  static Range combine(clang::BinaryOperatorKind operation, Range left, Range right);
  Range rangeOf(const Term *term) const;
  std::optional<bool> decide(const Term *comparison) const;
  void add(const Term *condition, bool outcome);
  void narrow(const Term *term, Range range);
  bool canHold(const Term *condition, unsigned &budget) const;

  Solver *solver;
  TermPool *pool;
  llvm::SmallDenseMap<const Term *, Range> ranges;
  /// The conditions that are not a plain comparison or a conjunction of them.
  std::vector<const Term *> compound;
  bool contradictory = false;
  mutable llvm::SmallDenseMap<const Term *, const Term *> resolved;
  mutable llvm::SmallDenseMap<const Term *, Range> derivedRanges;
};

} // namespace cuspill
