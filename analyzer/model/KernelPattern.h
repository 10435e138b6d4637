// Matches kernels against what a user types after --kernel or under `kernels:`.
#pragma once

#include "model/Kernel.h"

namespace cuspill {

/// Whether the pattern is the kernel's name, any label that a report could give it, a part of that
/// label, or its place. docs/labels.md lists the forms.
bool matchesKernel(StringRef pattern, const Kernel &kernel);

/// An identifier that the sources of a matching kernel must have. Empty if none is certain.
std::string identifierIn(StringRef pattern);

} // namespace cuspill
