// Measures all the device code in one compiled file. Start at readBinary().
#pragma once

#include "engine/MeasureImage.h"
#include "model/BinaryContents.h"

namespace cuspill {

/// The trace of one of a binary's kernels.
struct BinaryTrace {
  /// Positions among the kernels, and among that kernel's targets.
  size_t kernel = 0;
  size_t target = 0;
  KernelTrace trace;
  /// As in ImageKernel.
  bool tracedToPtx = false;
};

struct BinaryReading {
  /// They have their whole ids, and no machine code yet.
  std::vector<Kernel> kernels;
  std::vector<BinaryTrace> traces;
  BinaryContents contents;
  /// A fatbin is meant for several GPUs, so it is worth saying which it lacks.
  bool hasFatbin = false;
  bool hasDeviceCode = false;
  bool hasLtoIr = false;
  /// It has code, but --arch or --jit asks for these GPUs and gets none.
  std::set<Arch> lackedArchs;
  std::set<Arch> lackedJit;
  Strings notices;
  /// What could not be read. The kernels are those of the rest.
  Strings problems;
};

/// Zero threads is one for each core.
BinaryReading readBinary(const Context &context, const Plan &plan, const Depth &depth,
                         const SelectedBinary &binary, unsigned threads);

} // namespace cuspill
