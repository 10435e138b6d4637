// Says how a kernel's toolkit or flags differ from those of its record. See mismatchOf().
#pragma once

#include "baseline/Identity.h"

namespace cuspill {

/// The flags that count as a mismatch.
enum class FlagsThatCount : uint8_t {
  All,
  /// The figures are the recorded ones, so a macro, which most builds vary, is not worth a word.
  AllButMacros,
  /// They are known to make no difference, or the record is of another compile altogether.
  None,
};

struct Mismatch {
  /// To follow "but"; empty if there is none.
  std::string description;
  /// As in Comparison.
  Strings gone;
  Strings added;
};

/// A flag that a file under version control has added or removed is no mismatch.
Mismatch mismatchOf(const RecordRef &now, const RecordRef &before, FlagsThatCount counted);

} // namespace cuspill
