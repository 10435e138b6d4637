// Applies clang-tidy's NOLINT comments to cuspill's findings. Start at isSilenced().
#pragma once

#include "support/Text.h"

namespace cuspill {

/// Whether a NOLINT, NOLINTNEXTLINE or NOLINTBEGIN…NOLINTEND comment in the text silences the check
/// on that line, as it would for clang-tidy.
bool isSilenced(StringRef text, unsigned line, StringRef check);

} // namespace cuspill
