// The text of code lenses and hovers. lsp/Annotations.h puts it into the protocol's form.
#pragma once

#include "model/Report.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace cuspill {

/// The instantiations of each kernel that the file defines, the worst first.
std::map<Location, std::vector<const Kernel *>> definitionsIn(const Report &report,
                                                              const std::string &file);

/// The first instantiation's resource usage, one line for each target.
Strings kernelLabels(llvm::ArrayRef<const Kernel *> kernels);
/// The lines of kernelLabels, followed by the causes on the worst target. Locations are worded for
/// a reader who is in `file`.
Strings kernelHover(llvm::ArrayRef<const Kernel *> kernels, const std::string &file);
/// The heaviest cause or variable in memory that any kernel has at a place. Empty if there is none.
Strings causeHover(const Report &report, llvm::function_ref<bool(const Location &)> isHere);

} // namespace cuspill
