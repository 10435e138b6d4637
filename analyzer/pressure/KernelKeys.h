#pragma once

#include "pressure/SourceIndex.h"
#include "worker/Estimator.h"

#include <map>

namespace cuspill {

/// Knows a kernel again after an edit elsewhere in its file, from its code before optimisation.
class KernelKeys {
public:
  explicit KernelKeys(SourceIndex &source) : source(source) {}

  /// The key covers all that the kernel can reach, and the order but not the numbers of its lines.
  /// The estimate is left empty.
  KnownKernel of(const llvm::Function &kernel);

private:
  /// Of one function or variable.
  struct Part {
    std::string digest;
    std::vector<Location> lines;
    std::vector<const llvm::GlobalValue *> references;
  };
  class Writer;

  SourceIndex &source;
  std::map<const llvm::GlobalValue *, Part> parts;
  /// Types and attributes, which are slow to print and much shared.
  llvm::DenseMap<const void *, uint64_t> hashes;
};

/// The estimate, with its places moved to the lines that the kernel has now.
std::optional<Estimate> movedTo(const KnownKernel &known, llvm::ArrayRef<Location> lines);

} // namespace cuspill
