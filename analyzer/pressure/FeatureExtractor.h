// Collects the register model's inputs from optimised IR: peak pressures, the shape of the code,
// and counts of memory accesses and operations. Start at extractFeatures().
#pragma once

#include "pressure/Features.h"
#include "pressure/Pressure.h"

namespace cuspill {

/// Covers the kernel and the functions that it calls. The features for the target, the limits and
/// the stack frame are left at zero, for the caller to set.
Features extractFeatures(llvm::Function &kernel, PressureAnalysis &pressure, const MathMode &math);

} // namespace cuspill
