#include "model/KernelId.h"

#include "model/KernelName.h"

#include <llvm/ADT/StringSet.h>

namespace cuspill {
namespace {

Strings onePerName(llvm::ArrayRef<KernelId> kernels, const auto &textOf) {
  llvm::StringSet<> seen;
  Strings texts;
  for (const KernelId &kernel : kernels)
    if (seen.insert(kernel.name).second)
      texts.push_back(std::invoke(textOf, kernel));
  return texts;
}

} // namespace

std::string KernelId::shortLabel() const { return label.empty() ? shortened(name) : label; }

std::string KernelId::uniqueLabel() const {
  return place.empty() ? shortLabel() : formatted("{0} [{1}]", shortLabel(), place);
}

Strings distinctNames(llvm::ArrayRef<KernelId> kernels) {
  return onePerName(kernels, &KernelId::name);
}

Strings distinctLabels(llvm::ArrayRef<KernelId> kernels) {
  return onePerName(kernels, &KernelId::uniqueLabel);
}

} // namespace cuspill
