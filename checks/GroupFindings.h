// Merges the findings that one check has at one place, such as those of a template's
// instantiations.
#pragma once

#include "model/Finding.h"

namespace cuspill {

/// The worst finding of each group gives the message. The groups are in the order of the source.
Findings groupFindings(Findings findings);

} // namespace cuspill
