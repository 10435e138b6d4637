// Gives kernels the short names by which people know them. Start at labelsOf().
#pragma once

#include "model/KernelOrigin.h"

namespace cuspill {

/// What a label is made from.
struct LabelSource {
  /// As in KernelName.
  StringRef name;
  /// Null for a kernel that is known only by its name.
  const KernelOrigin *origin = nullptr;
};

/// The label that does not depend on any other kernel: `step: "diffuse"`, `step: Functor` or
/// `step`.
std::string plainLabelOf(const Callable &callable);

/// An identifier that is written where the kernel or its callable is. `plainLabel` is empty for a
/// kernel that runs no callable.
std::string writtenNameOf(StringRef name, StringRef plainLabel);

/// One label for each kernel. Instantiations that would look alike get the arguments in which they
/// differ. Overloads, and lambdas of one function with no string, still have equal labels.
Strings labelsOf(llvm::ArrayRef<LabelSource> kernels);

} // namespace cuspill
