// Collects the accuracy benchmark's samples from an analysed project. Start at addSamples().
#pragma once

#include "bench/Projects.h"
#include "bench/Samples.h"

namespace cuspill::bench {

/// Adds a sample for each kernel on each target, as the project builds it.
void addSamples(const Analysed &project, Samples &samples);

/// Adds a sample for each assembled kernel and target that can take a lower register cap, assembled
/// again under one such cap.
void addCappedSamples(const Analysed &project, const Context &context, Samples &samples);

} // namespace cuspill::bench
