// Finds the code of a source that is compiled only at run time, by NVRTC or by OptiX.
#pragma once

#include "support/Text.h"

#include <optional>

namespace cuspill {

/// The line of the first call of nvrtcCompileProgram. Comments and strings do not count.
std::optional<unsigned> lineOfNvrtcCall(const std::string &text);

/// Whether the name, mangled or not, has a prefix that OptiX requires, such as __raygen__.
bool isOptixProgram(StringRef name);

/// Whether the source has such a name. Where there is PTX, isOptixModule() knows better.
bool namesOptixProgram(const std::string &text);

} // namespace cuspill
