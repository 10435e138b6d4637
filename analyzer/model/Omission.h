// Something that a comparison has left out, and why. The closing line of a report names each.
#pragma once

#include "support/Text.h"

#include <array>
#include <compare>

namespace cuspill {

struct Omission {
  enum class Reason : uint8_t {
    /// The source cannot be measured as it is now.
    FailsNow,
    /// Its version in the revision cannot be measured.
    FailedBefore,
    NotInDatabase,
    Excluded,
    /// The baseline has no figures for one of its targets.
    TargetNotRecorded,
    OutsideSparseCheckout,
  };

  Reason reason = Reason::FailsNow;
  std::string source;
  /// Empty if it is the whole source.
  std::string kernel;

  auto operator<=>(const Omission &) const = default;
};

/// As the JSON report spells it.
inline StringRef nameOf(Omission::Reason reason) {
  constexpr std::array names{"fails-now", "failed-before",       "not-in-database",
                             "excluded",  "target-not-recorded", "outside-sparse-checkout"};
  return names.at(static_cast<size_t>(reason));
}

} // namespace cuspill
