// Finds the lambda or functor of a kernel that Clang has not seen, from the PTX's line information.
#pragma once

#include "model/Measurement.h"

namespace cuspill {

/// It has no loop name, and its location is the first line with code. `source` is the file that was
/// compiled.
Callable measuredCallable(const MeasuredKernel &kernel, StringRef source);

} // namespace cuspill
