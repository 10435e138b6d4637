// Computes the register limit that ptxas applies to a kernel, from its attributes and
// -maxrregcount. Start at registerCap().
#pragma once

#include "gpu/Architecture.h"
#include "model/KernelLaunch.h"

namespace cuspill {

/// Whether an SM has room for the threads and blocks that the bounds ask for. If not, ptxas
/// ignores their second argument.
bool smCanHold(const Architecture &arch, const LaunchBounds &bounds);

/// The cap in force. maxRRegCount is the compiler's flag, or zero.
RegisterCap registerCap(const Architecture &arch, const LaunchBounds &bounds, unsigned maxRRegCount,
                        const PtxasLimits &options = {});

} // namespace cuspill
