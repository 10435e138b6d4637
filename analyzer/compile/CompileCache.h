// Caches compiles under their command and a manifest of the files that they read, so that a hit
// runs no program. Neither contains the checkout's path. Start at cachedDeviceCode().
#pragma once

#include "compile/Compile.h"

namespace cuspill {

/// Equal for the same file, flags, toolchain and target, whatever the text.
std::string compileKeyOf(const Job &job);

std::optional<DeviceCode> cachedDeviceCode(const Job &job, const Cache &cache);

/// The files that the job would read, if the cache knows.
std::optional<Strings> cachedFiles(const Job &job, const Cache &cache);

/// Whether the files, and whatever could hide one of them, are older than a changeTimeOf.
bool isUnchangedSince(const Job &job, const Strings &files, int64_t start);

/// Does nothing if one of the files has changed since the compile's start, a changeTimeOf.
void cacheDeviceCode(const Job &job, const Strings &files, int64_t start, const DeviceCode &code,
                     const Cache &cache);

} // namespace cuspill
