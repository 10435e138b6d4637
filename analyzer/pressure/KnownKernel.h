// What is kept of an estimate: each kernel's figures, for reuse after an edit, and its code.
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

/// The kernels that one estimate has optimised, from which emitPtx() goes on.
struct OptimisedCode {
  std::string bitcode;
  Strings kernels;
};
inline auto fields(OptimisedCode &v) { return std::tie(v.bitcode, v.kernels); }

} // namespace cuspill
