// Reads what a kernel's attributes demand of its launches. Start at demandsOf().
#pragma once

#include "model/KernelLaunch.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cuspill {

/// From __block_size__, __cluster_dims__ and the third argument of __launch_bounds__.
KernelDemands demandsOf(const clang::FunctionDecl &kernel);

} // namespace cuspill
