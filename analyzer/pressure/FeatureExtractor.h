#pragma once

#include "pressure/Features.h"
#include "pressure/Pressure.h"

namespace cuspill {

/// Of a kernel and the functions that it calls. Its target, limits and frame are left at zero.
Features featuresOf(llvm::Function &kernel, PressureAnalysis &pressure, const MathMode &math);

} // namespace cuspill
