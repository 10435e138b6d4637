// Finds the nvdisasm programs that can read a toolkit's cubins. Start at findNvdisasm().
#pragma once

#include "project/Installation.h"
#include "project/Toolchain.h"

namespace cuspill {

/// Each nvdisasm of the toolkit's major version: beside its ptxas, on PATH, beside cuspill, and in
/// the other installed toolkits. If $CUSPILL_NVDISASM is set, only that program is considered. For
/// a binary, the toolchain has only a version.
Strings findNvdisasm(const Toolchain &toolchain, const Installation &installation);

/// How to get one, as the end of a sentence.
std::string howToGetNvdisasm(const Toolchain &toolchain);

} // namespace cuspill
