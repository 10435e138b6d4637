// What one compile takes the project's text to mean, and the test of a rewrite's premises against
// that. Start at holdsUnder().
#pragma once

#include "model/Rewrite.h"

namespace cuspill {

/// A premise as it stands in one instantiation of one compile.
struct Reading {
  Premise premise;
  /// Its text is empty if the premise is proved.
  Promise promise;

  bool operator==(const Reading &) const = default;
};
inline auto fields(Reading &v) { return std::tie(v.premise, v.promise); }

/// Sorted by place. A place has several if its instantiations differ.
using Readings = std::vector<Reading>;

/// Whether every reading agrees with the rewrite's premises. It adds the promises that they need.
bool holdsUnder(const Readings &readings, Rewrite &rewrite);

/// Whether there is a reading for each of the rewrite's premises.
bool covers(const Readings &readings, const Rewrite &rewrite);

} // namespace cuspill
