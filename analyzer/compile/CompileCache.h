// Caches compiles under their command and a manifest of the files that they read, so that a hit
// runs no program. Neither contains the checkout's path. Start at cachedDeviceCode().
#pragma once

#include "compile/Compile.h"

namespace cuspill {

/// A key for the job's file, flags, toolchain and target. It does not depend on the file's
/// contents.
std::string compileKeyOf(const Job &job);

std::optional<DeviceCode> cachedDeviceCode(const Job &job, const Cache &cache);

/// What the job depends on, if the cache knows.
std::optional<Dependencies> cachedDependencies(const Job &job, const Cache &cache);

/// Whether the files, and anything that could shadow one of them, are older than `start`, which is
/// a changeTimeOf value.
bool isUnchangedSince(const Job &job, const Strings &files, int64_t start);

/// These two store nothing if one of the files has changed since `start`, a changeTimeOf value from
/// before the preprocessor ran.
Dependencies cacheDependencies(const Job &job, Strings files, int64_t start, const Cache &cache);
void cacheDeviceCode(const Job &job, Strings files, int64_t start, const DeviceCode &code,
                     const Cache &cache);

} // namespace cuspill
