// What `cuspill bisect` is asked, and what it finds.
#pragma once

#include "model/Diff.h"

namespace cuspill {

enum class Figure : uint8_t { Spill, Stack, Occupancy, Registers };

inline StringRef nameOf(Figure figure) {
  constexpr std::array names{"spill", "stack", "occupancy", "registers"};
  return names.at(static_cast<size_t>(figure));
}

struct BisectRange {
  std::string good;
  std::string bad = "HEAD";
  /// If unset, it is the first in the order of Figure that is worse.
  std::optional<Figure> figure;
};

struct Bisection {
  /// The full hash of the first commit at which the figure is worse.
  std::string commit;
  std::string subject;
  Figure figure = Figure::Spill;
  /// The kernel at the last good commit and at that one.
  Change change;
  /// The commit's changes to the files that the compile reads.
  std::string diff;
  /// The commits just before it that could not be measured. Any of them may be the cause instead.
  Strings skipped;
  /// How many commits were measured, without the two ends.
  unsigned steps = 0;
  Strings notices;
};

} // namespace cuspill
