// Writes the state of a shard into its JSON result, and reads it back for `cuspill merge`.
#pragma once

#include "model/Report.h"
#include "support/Error.h"

#include <llvm/Support/JSON.h>

namespace cuspill {

/// All of a shard's report that any format can show, as members of an open object.
void printShardState(const Report &report, llvm::json::OStream &json);

/// Reads a JSON result that --shard wrote. The report's kernels and findings are in its shard.
Expected<Report> readShard(const std::string &path);

} // namespace cuspill
