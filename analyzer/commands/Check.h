// The whole pipeline, from a request to a report. The other commands and the editors build on it.
#pragma once

#include "commands/Request.h"
#include "model/Snapshot.h"

namespace cuspill {

/// Whatever is wrong with the input is in the report's problems.
Report check(const Context &context, const CheckRequest &request, const Snapshot &snapshot = {});

} // namespace cuspill
