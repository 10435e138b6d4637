// Writes small kernels that index local arrays in ways that a rewrite could get wrong. Each is a
// valid program whatever its input, and also compiles as plain C++. Start at generatedKernels().
#pragma once

#include <string>

namespace cuspill::test {

/// A CUDA source with the kernels of those seeds. As host code it has a main() that runs each on
/// several inputs, and prints one line for each.
std::string generatedKernels(unsigned firstSeed, unsigned count);

} // namespace cuspill::test
