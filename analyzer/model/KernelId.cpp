#include "model/KernelId.h"

#include <llvm/ADT/StringSet.h>

namespace cuspill {

Strings distinctNames(llvm::ArrayRef<KernelId> kernels) {
  llvm::StringSet<> seen;
  Strings names;
  for (const KernelId &kernel : kernels)
    if (seen.insert(kernel.name).second)
      names.push_back(kernel.name);
  return names;
}

} // namespace cuspill
