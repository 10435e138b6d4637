// Traces the values that are live at a kernel's peak back to variables, loops, calls and indices in
// the source, through debug information. Start at attributePeak().
#pragma once

#include "pressure/Pressure.h"
#include "pressure/SourceIndex.h"

namespace cuspill {

/// Sets the estimate's peak location and its causes. If `detailed`, it also lists the variables
/// that are live at the peak.
void attributePeak(const PressurePoint &peak, SourceIndex &source, bool detailed,
                   Estimate &estimate);

} // namespace cuspill
