// Tells which compiles depend on some paths, from what each one reads. See findExposures().
#pragma once

#include "engine/Context.h"
#include "project/SelectUnits.h"

namespace cuspill {

/// Takes units and paths that are real, and answers for the units as the snapshot has them. It
/// preprocesses the sources of which the cache has no record.
std::vector<Exposure> findExposures(const Context &context, llvm::ArrayRef<Unit> units,
                                    const Snapshot &snapshot, const Strings &paths);

} // namespace cuspill
