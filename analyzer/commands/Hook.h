#pragma once

#include "engine/Context.h"
#include "model/Report.h"

namespace cuspill {

/// Checks what a commit changes, against HEAD unless there is a baseline. With no paths that is the
/// staged content of the staged files. Absent if none of them is read by a CUDA compile.
std::optional<Report> checkCommit(RunOptions options);

} // namespace cuspill
