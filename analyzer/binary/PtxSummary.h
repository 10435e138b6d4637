// Fingerprints and sketches each kernel's PTX, so that it can be recognised under another name.
#pragma once

#include "model/Measurement.h"

namespace cuspill {

/// By the kernel's symbol. Each summary covers the functions of the module that the kernel names.
std::map<std::string, CodeSummary> summariseKernels(StringRef ptx);

} // namespace cuspill
