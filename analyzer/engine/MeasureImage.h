// Turns one cubin or one PTX module of a binary into kernels. Start at measureCubin() or
// measurePtx().
#pragma once

#include "binary/KernelTrace.h"
#include "compile/LoosePtx.h"
#include "engine/Depth.h"
#include "engine/Plan.h"

namespace cuspill {

/// A kernel on one target.
struct ImageKernel {
  /// It has one target, and only the names in its id.
  Kernel kernel;
  /// Absent unless its SASS has been read.
  std::optional<KernelTrace> trace;
  /// The trace tells values apart, which takes the PTX.
  bool tracedToPtx = false;
};

struct MeasuredImage {
  Target target;
  std::vector<ImageKernel> kernels;
  std::string notice;
};

/// What the images of one module share.
struct ImageSource {
  const Context &context;
  const Plan &plan;
  const Depth &depth;
  /// The file, and the member of it, that stands for a kernel with no line.
  std::string place;
};

/// Gives the texts that may be the PTX that a cubin with that target was assembled from.
using PtxFinder = llvm::function_ref<Strings(const Target &)>;

/// `listed` is the architecture under which a fatbin has it, if one does. The PTX is asked for only
/// if the cubin has line information.
Expected<MeasuredImage> measureCubin(const ImageSource &source, StringRef cubin, Arch listed,
                                     PtxFinder findPtx);

/// Assembles the PTX, as a driver would.
Expected<MeasuredImage> measurePtx(const ImageSource &source, StringRef ptx,
                                   const LooseAssembly &assembly);

} // namespace cuspill
