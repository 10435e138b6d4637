// Reads the JSON file that Triton, also under torch.compile, writes beside each cubin in its cache.
#pragma once

#include "support/Error.h"

#include <optional>

namespace cuspill {

struct TritonMetadata {
  unsigned warps = 0;
  /// It is all dynamic.
  unsigned sharedBytes = 0;
  /// As in Kernel.
  std::string variant;
};

/// Absent if the text is JSON of another kind.
Expected<std::optional<TritonMetadata>> parseTritonMetadata(StringRef text);

} // namespace cuspill
