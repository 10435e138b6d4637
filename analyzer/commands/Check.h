#pragma once

#include "engine/Context.h"
#include "model/Report.h"

namespace cuspill {

/// Whatever goes wrong with the input is in the report's problems.
Report check(const RunOptions &given);

/// Measures, and writes or updates the baseline file. The report has no findings.
Report recordBaseline(const RunOptions &given, const std::string &file);

} // namespace cuspill
