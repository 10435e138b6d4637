// Says how a kernel's toolkit or flags differ from those of its record. See mismatchOf().
#pragma once

#include "baseline/Identity.h"

namespace cuspill {

/// The flags that count as a mismatch.
enum class FlagsThatCount : uint8_t {
  All,
  /// The macros are known to make no difference to the kernel.
  AllButMacros,
  /// The record is of another compile, whose flags are no excuse for this one.
  None,
};

struct Mismatch {
  /// To follow "but"; empty if there is none.
  std::string description;
  /// As in Comparison.
  Strings formerMacros;
};

/// A flag that a file under version control has added or removed is no mismatch.
Mismatch mismatchOf(const RecordRef &now, const RecordRef &before, FlagsThatCount counted);

} // namespace cuspill
