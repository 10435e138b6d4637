// What `explain` and `suggest` share: a check of the kernels that --kernel names.
#pragma once

#include "commands/Request.h"

namespace cuspill {

/// The report has only those kernels, as they are, whatever a baseline has accepted. It is an error
/// if there is none.
Expected<Report> checkChosenKernels(const Context &context, CheckRequest request);

} // namespace cuspill
