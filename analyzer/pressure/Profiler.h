// The detail that `explain` and `suggest` use: the pressure on each source line, the cost of each
// routine, and the registers lost to alignment. Start at addProfile().
#pragma once

#include "pressure/Pressure.h"
#include "pressure/SourceIndex.h"

namespace cuspill {

/// Fills in the profile's lines, routines and alignment.
void addProfile(llvm::Function &kernel, PressureAnalysis &pressure, SourceIndex &source,
                const MathMode &math, Profile &profile);

} // namespace cuspill
