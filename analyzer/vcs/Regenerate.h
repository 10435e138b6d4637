// Works out what a build would have generated from another version of a template, such as the
// config.h that CMake's configure_file() makes from config.h.in.
#pragma once

#include "support/Text.h"

#include <optional>

namespace cuspill {

/// `generated` was made, line by line, from one of the `known` versions of the template. Nothing if
/// it was not, or if `wanted` has a line to fill in that that version lacks.
std::optional<std::string> regenerate(StringRef generated, llvm::ArrayRef<std::string> known,
                                      StringRef wanted);

} // namespace cuspill
