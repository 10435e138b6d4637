#pragma once

#include "estimate/Pressure.h"
#include "estimate/SourceIndex.h"

namespace cuspill {

/// Fills in where the peak is and which constructs of the source hold its registers.
void attribute(const Pressure &peak, SourceIndex &source, Estimate &estimate);

} // namespace cuspill
