// Measures a kernel under each launch bound or register cap that makes a difference. Start at
// sweep().
#pragma once

#include "model/Suggestion.h"
#include "suggest/Trial.h"

namespace cuspill {

/// The facts must have a measurement, and be for one of the source's jobs.
Expected<Sweep> sweep(const Kernel &kernel, const TargetFacts &facts, const TrialSource &source);

} // namespace cuspill
