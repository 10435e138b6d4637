// KnownKernel: a kernel's estimate in the form in which it is kept for reuse after an edit.
#pragma once

#include "model/Estimate.h"

namespace cuspill {

/// An estimate that is valid for any kernel with the same key, even if its lines have moved.
struct KnownKernel {
  std::string key;
  /// The source lines of the kernel and of everything that it reaches, sorted.
  std::vector<Location> lines;
  Estimate estimate;
};
inline auto fields(KnownKernel &v) { return std::tie(v.key, v.lines, v.estimate); }

} // namespace cuspill
