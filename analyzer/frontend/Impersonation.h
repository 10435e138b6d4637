// Impersonation: how far the project's files are made to take Clang for the build's compiler.
#pragma once

#include <cstdint>

namespace cuspill {

/// Each includes the one before it.
enum class Impersonation : uint8_t {
  None,
  /// __NVCC__ counts as defined.
  Nvcc,
  /// __clang__ counts as undefined in a file of the source's folder that also tests __NVCC__ or
  /// __CUDACC__.
  NvccWithGcc,
};

} // namespace cuspill
