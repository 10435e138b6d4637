// Makes one message of the findings that a reader would take for one problem. The formats for
// programs keep each finding. Start at foldedForReaders().
#pragma once

#include "model/Report.h"
#include "report/KernelIndex.h"

namespace cuspill {

/// A spill takes in its causes, a kernel's small arrays that are in memory for one reason become
/// one finding, and so does a finding that several toolkits give. Errors come first.
Findings foldedForReaders(const Report &report);
Findings foldedForReaders(Findings findings, const KernelIndex &index);

/// How many messages are left out because the baseline has them too.
size_t hiddenForReaders(const Report &report);

} // namespace cuspill
