// SourceInput: the part of a parse's inputs that can be replaced while the parse is paused.
#pragma once

#include "support/Files.h"

namespace cuspill {

struct SourceInput {
  /// The file to compile.
  std::string source;
  /// The editor's texts, which hide the same files on disk.
  std::vector<Buffer> buffers;
};

} // namespace cuspill
