// Compiles a job's device code with the project's compiler and ptxas. Start at compile().
#pragma once

#include "model/DeviceCode.h"
#include "project/Dependencies.h"
#include "support/Cache.h"

namespace cuspill {

/// Whether the build's own compile, as `cuspill launch` recorded it, may stand in for ours.
enum class BuildRecords : uint8_t {
  Use,
  /// The caller needs line information, which the build's compile may lack.
  Ignore,
};

/// The job's code if it is already known. This runs no program.
std::optional<DeviceCode> findDeviceCode(const Job &job, const Cache &cache, BuildRecords records);

/// Returns the known code, or else compiles only the device code. Nothing is written outside a
/// temporary folder and the cache.
Expected<DeviceCode> compile(const Job &job, const Cache &cache,
                             BuildRecords records = BuildRecords::Ignore);

/// From the record of an earlier compile, or else from a run of the preprocessor, which is then
/// recorded.
Expected<Dependencies> dependenciesOf(const Job &job, const Cache &cache);

/// The files that preprocessed text comes from, as the preprocessor has spelt them, made absolute.
Strings filesIn(StringRef preprocessed, StringRef folder);

/// Whether the PTX has OptiX programs or calls into OptiX. ptxas cannot assemble those, so
/// compile() gives only their PTX.
bool isOptixModule(StringRef ptx);

} // namespace cuspill
