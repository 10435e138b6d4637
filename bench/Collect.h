// Collects the accuracy benchmark's samples from an analysed project. Start at addSamples().
#pragma once

#include "bench/Projects.h"
#include "bench/Samples.h"

namespace cuspill::bench {

/// Each kernel on each target, as it is built.
void addSamples(const Analysed &project, Samples &samples);

/// Each kernel with room to lose, assembled again under one lower cap on each target.
void addCappedSamples(const Analysed &project, const Context &context, Samples &samples);

} // namespace cuspill::bench
