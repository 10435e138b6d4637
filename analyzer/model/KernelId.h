// The identity of a kernel, by which findings, suggestions and changes refer to it.
#pragma once

#include "support/Text.h"

#include <compare>

namespace cuspill {

/// Unique within a run, and across the shards of one run. It is not stable between runs:
/// baseline/Identity.h matches kernels across them.
struct KernelId {
  /// The file that was compiled, as the report names it.
  std::string source;
  /// As in KernelName.
  std::string name;
  std::string signature;
  /// Which of the source's compile commands built it, from 0.
  unsigned unit = 0;
  /// Its position among that command's kernels. Two of them can have one signature.
  unsigned index = 0;

  auto operator<=>(const KernelId &) const = default;
};

/// The kernels' names in order, each once.
Strings distinctNames(llvm::ArrayRef<KernelId> kernels);

} // namespace cuspill
