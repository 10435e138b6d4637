#pragma once

#include "model/Report.h"

#include <llvm/ADT/StringMap.h>

namespace cuspill {

/// Finds the kernels that a finding is about. It has only their names, which overloads and the
/// kernels of other files may share.
class Subjects {
public:
  explicit Subjects(llvm::ArrayRef<Kernel> kernels);

  /// The worst first.
  std::vector<const Kernel *> of(const Finding &finding) const;

private:
  llvm::StringMap<std::vector<const Kernel *>> byName;
};

} // namespace cuspill
