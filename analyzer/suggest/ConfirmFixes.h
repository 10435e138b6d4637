// Holds the fixes that findings come with to the same test as suggestions.
#pragma once

#include "engine/Plan.h"
#include "model/Finding.h"

namespace cuspill {

/// Drops each fix that is not confirmed, that needs a promise, or that is a trade. A trade stays if
/// it lets larger blocks start.
Findings withConfirmedFixes(const Context &context, const Plan &plan, Findings findings);

} // namespace cuspill
