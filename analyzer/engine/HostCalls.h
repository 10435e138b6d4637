// nvcc warns of a host call in a __host__ __device__ function even if only the host runs it. This
// uses Clang's call graph to keep each warning for the kernels that reach the call.
#pragma once

#include "engine/OutlineIndex.h"
#include "model/Kernel.h"

namespace cuspill {

struct InspectedTarget {
  const Kernel *kernel = nullptr;
  /// It has a measurement.
  TargetFacts *facts = nullptr;
};

/// Takes all the kernels of one compile. With an empty outline, it changes nothing.
void attributeHostCalls(llvm::ArrayRef<InspectedTarget> kernels, const OutlineIndex &index);

} // namespace cuspill
