#pragma once

#include "pressure/Pressure.h"
#include "pressure/SourceIndex.h"

namespace cuspill {

/// Fills in where the peak is and which constructs of the source hold its registers; if detailed,
/// also the variables that are live there.
void attribute(const Pressure &peak, SourceIndex &source, bool detailed, Estimate &estimate);

} // namespace cuspill
