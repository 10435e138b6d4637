#pragma once

#include "model/Report.h"
#include "project/Planner.h"

namespace cuspill {

/// Keeps the units of the options' shard. Sources are dealt out in turn, so that a family of large
/// ones is spread.
Shard keepShard(std::vector<Unit> &units, const RunOptions &options);

/// The report that the whole run would have given. It is an error unless the reports are each of
/// its shards, once. `names` has their files.
Expected<Report> merged(std::vector<Report> reports, const Strings &names);

} // namespace cuspill
