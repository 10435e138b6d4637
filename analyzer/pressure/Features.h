// The counts that describe a kernel's optimised IR to the register model. Start at
// CUSPILL_FEATURES, which lists them; Features holds one kernel's values.
#pragma once

#include "model/Estimate.h"

namespace cuspill {

// Coefficients.inc refers to the features by position, and bench/samples.tsv by name. In the names
// of the pressures, Tight is RematPolicy::Full, Recomputing is RematPolicy::NoUniformRegisters and
// Eager is RematPolicy::None. The rest of such a name is a member of FunctionPressure or its peak.
// clang-format off
#define CUSPILL_FEATURES(X) \
  /* The target and the limits */ \
  X(Architecture) X(Cap) X(BoundThreads) X(BoundBlocks) \
  /* Peak pressures, in registers */ \
  X(Tight) X(TightWithoutMath) X(TightLate) X(TightEarly) X(TightAcrossBlocks) X(TightInLoops) \
  X(Recomputing) X(Eager) X(EagerWithoutMath) X(EagerLate) X(EagerEarly) X(EagerEarlyGlobal) \
  X(EagerAcrossBlocks) \
  /* The shape of the code */ \
  X(Instructions) X(Blocks) X(LargestBlock) X(Loops) X(LoopDepth) X(LargestInnerLoop) \
  X(InnerLoopLoads) X(UnrollableLoads) X(UnrollableStores) X(StridedAccesses) \
  /* Memory, in 32-bit words unless the name says bytes */ \
  X(GlobalLoads) X(SharedLoads) X(MostLoadsInBlock) X(Stores) X(Constants) X(ConstantsInLoops) \
  X(Selected) X(FrameBytes) X(SharedBytes) \
  /* Operations */ \
  X(Floats) X(Doubles) X(WideIntegers) X(Divisions) X(Compares) X(Routines) X(LargestRoutine) \
  X(Calls) X(ExternalCalls) X(Atomics) X(Barriers) X(MatrixOperations) X(Assembly) X(Textures)
// clang-format on

#define CUSPILL_ENUMERATOR(name) name,
enum class Feature : uint8_t { CUSPILL_FEATURES(CUSPILL_ENUMERATOR) };
#undef CUSPILL_ENUMERATOR

#define CUSPILL_NAME(name) #name,
constexpr StringRef featureNames[] = {CUSPILL_FEATURES(CUSPILL_NAME)};
#undef CUSPILL_NAME

struct Features {
  std::vector<unsigned> values = std::vector<unsigned>(std::size(featureNames));

  unsigned &operator[](Feature feature) { return values[static_cast<size_t>(feature)]; }
  unsigned operator[](Feature feature) const { return values[static_cast<size_t>(feature)]; }
  void raise(Feature feature, unsigned value) {
    (*this)[feature] = std::max((*this)[feature], value);
  }
};

} // namespace cuspill
