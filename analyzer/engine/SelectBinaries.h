// The part of select() that finds the compiled files among the user's paths and under --binaries.
#pragma once

#include "engine/Plan.h"

namespace cuspill {

/// The paths that the user named and that are compiled files, as they were given.
Strings namedBinaries(const Selection &selection);

/// Adds those files, and those in the folders, with their configurations. The plan must have its
/// root and its kind of baseline.
void addBinaries(const Context &context, const Strings &named, Plan &plan);

} // namespace cuspill
