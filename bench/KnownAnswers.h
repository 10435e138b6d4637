// Generates kernels in which it is known what must be spilled, and scores the names that cuspill
// gives. Start at namesTable().
#pragma once

#include "commands/Request.h"

namespace cuspill::bench {

/// The results as a Markdown table. Each wrong name is printed on standard error.
Expected<std::string> namesTable(const Context &context, const CheckRequest &request);

} // namespace cuspill::bench
