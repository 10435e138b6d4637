#pragma once

#include "model/Report.h"
#include "support/Error.h"

#include <llvm/Support/JSON.h>

namespace cuspill {

/// All of a shard's report that any format can show, as the members of an open object.
void printShardState(const Report &report, llvm::json::OStream &json);

/// From a JSON result that `--shard` has written. Its kernels and findings are in its shard.
Expected<Report> readShard(const std::string &path);

} // namespace cuspill
