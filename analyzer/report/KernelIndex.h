// Looks up a report's kernels by their ids.
#pragma once

#include "model/Report.h"

namespace cuspill {

class KernelIndex {
public:
  explicit KernelIndex(llvm::ArrayRef<Kernel> kernels) {
    for (const Kernel &kernel : kernels)
      byId[kernel.id] = &kernel;
  }

  /// The kernels that the finding is about, the worst first.
  std::vector<const Kernel *> of(const Finding &finding) const {
    std::vector<const Kernel *> kernels;
    for (const KernelId &id : finding.kernels)
      if (const auto found = byId.find(id); found != byId.end())
        kernels.push_back(found->second);
    return kernels;
  }

private:
  std::map<KernelId, const Kernel *> byId;
};

} // namespace cuspill
