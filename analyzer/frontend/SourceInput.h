// SourceInput: the part of a parse's inputs that can be replaced while the parse is paused.
#pragma once

#include "frontend/Instantiation.h"
#include "support/Files.h"

namespace cuspill {

struct SourceInput {
  /// The file to compile.
  std::string source;
  /// The editor's texts, which hide the same files on disk.
  std::vector<Buffer> buffers;
  /// What a parse that has paused leaves out from there on.
  Instantiations skipped;
};

} // namespace cuspill
