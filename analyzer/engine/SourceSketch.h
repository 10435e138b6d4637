// Sketches the source text of a kernel, by which it can be recognised after a rename and an edit.
#pragma once

#include "model/Kernel.h"
#include "model/Sources.h"

namespace cuspill {

/// Fills in the kernels' `wording` and `identifiers`.
std::vector<Kernel> withWording(std::vector<Kernel> kernels, const Sources &sources);

} // namespace cuspill
