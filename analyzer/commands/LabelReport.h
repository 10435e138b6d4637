// Gives each kernel the label that it has in one report, among all that report's other kernels.
#pragma once

#include "model/Report.h"

namespace cuspill {

/// Each compile has labelled its own kernels. This adds the arguments in which those of different
/// compiles differ, and updates the messages. The findings must not be grouped yet.
void labelAcrossCompiles(Report &report);

/// Adds its place to each kernel whose label another has too.
void tellNamesakesApart(Report &report);

} // namespace cuspill
