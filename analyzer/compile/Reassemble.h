// Runs ptxas again on a compile's PTX, for some of its kernels and with other limits if need be.
#pragma once

#include "model/DeviceCode.h"
#include "project/Job.h"
#include "support/Cache.h"

namespace cuspill {

/// Assembles the code's PTX again, for some kernels only, under another register cap. Zero means no
/// cap. The result has a log and no cubin.
Expected<DeviceCode> underCap(const Job &job, const DeviceCode &code, const Strings &symbols,
                              unsigned cap, const Cache &cache);

/// Assembles those kernels of the code's PTX again, as the compile did, and returns the cubin.
Expected<std::string> assembleAgain(const Job &job, const DeviceCode &code, const Strings &symbols);

/// Assembles one kernel of the code's PTX with these bounds in place of its own.
Expected<DeviceCode> underBounds(const Job &job, const DeviceCode &code, const std::string &symbol,
                                 const LaunchBounds &bounds, const Cache &cache);

/// A hash of one kernel's PTX, apart from its name, its bounds and its line information.
std::string bodyDigestOf(StringRef ptx, const std::string &symbol);

} // namespace cuspill
