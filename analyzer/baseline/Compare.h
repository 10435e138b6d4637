// The third stage: compare() says how each kernel differs from its record.
#pragma once

#include "baseline/Reference.h"
#include "model/Config.h"
#include "model/Results.h"

namespace cuspill {

/// A pure function. The configurations give each kernel's tolerances.
Diff compare(const Reference &reference, const Results &results, const Configs &configs);

/// The worst first, then by source, name and target.
std::vector<Change> inReportOrder(std::vector<Change> changes);

} // namespace cuspill
