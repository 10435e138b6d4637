// Joins the stages' values into the report that the formats print.
#pragma once

#include "model/Report.h"
#include "model/Results.h"

namespace cuspill {

/// Every kernel and every finding, as the stages gave them.
Report joinStages(Results results, Diff diff, Findings findings,
                  std::optional<Suggestions> suggestions);

/// The report as people read it. Its findings are grouped and in the order of the source, a kernel
/// that several sources compile alike is there once, and the findings that the baseline has are
/// left out unless they are asked for.
Report summarize(Report report, bool showKnown);

} // namespace cuspill
