// Hashes a kernel's unoptimised IR, so that its estimate can be reused after an edit elsewhere in
// the file. Start at KernelKeys::of().
#pragma once

#include "pressure/KnownKernel.h"
#include "pressure/SourceIndex.h"

#include <map>

namespace cuspill {

/// Computes the keys of one module's kernels. A function that several of them call is hashed once.
class KernelKeys {
public:
  explicit KernelKeys(SourceIndex &source) : source(source) {}

  /// The key covers every function and variable that the kernel can reach. It depends on the order
  /// of their source lines, but not on the line numbers. The estimate is left empty.
  KnownKernel of(const llvm::Function &kernel);

private:
  /// The hash of one function or global variable, and what it refers to.
  struct Part {
    std::string digest;
    std::vector<Location> lines;
    std::vector<const llvm::GlobalValue *> references;
  };
  class Hasher;

  SourceIndex &source;
  std::map<const llvm::GlobalValue *, Part> parts;
  /// Caches the hashes of types, attributes and constants, which are slow to print and often recur.
  llvm::DenseMap<const void *, uint64_t> hashes;
};

/// The known estimate, with each location moved from `known.lines` to the same position in `lines`.
/// Returns nothing if the estimate has a location that is not in `known.lines`.
std::optional<Estimate> remapLines(const KnownKernel &known, llvm::ArrayRef<Location> lines);

} // namespace cuspill
