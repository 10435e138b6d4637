// Finds where a source hands kernels to NVRTC, which compiles them at run time.
#pragma once

#include "support/Text.h"

#include <optional>

namespace cuspill {

/// The line of the first call of nvrtcCompileProgram. Comments and strings do not count.
std::optional<unsigned> lineOfNvrtcCall(const std::string &text);

} // namespace cuspill
