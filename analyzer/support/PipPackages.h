// Finds what NVIDIA's packages for pip have installed.
#pragma once

#include "support/Text.h"

namespace cuspill {

/// The folders `site-packages/nvidia/*` of this program's own environment, of the active one, and
/// of the user's. Each may have a `bin` or a `lib`. The newest CUDA comes first.
Strings nvidiaPipFolders();

} // namespace cuspill
