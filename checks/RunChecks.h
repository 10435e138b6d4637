// The fourth stage: runChecks() applies every rule to every kernel.
#pragma once

#include "model/Config.h"
#include "model/Diff.h"
#include "model/Results.h"

namespace cuspill {

/// It applies the configured levels, the exclusions and NOLINT. Each finding is about one kernel.
Findings runChecks(const Results &results, const Diff &diff, const Configs &configs);

/// Whether a finding would give the causes of the kernel's registers even if it does not spill.
bool needsCauses(const Kernel &kernel, const Policy &policy);

} // namespace cuspill
