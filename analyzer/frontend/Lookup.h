// Lookup: a path that Clang looked at during a parse, and what it found. The parse's result is
// valid for as long as stillHolds() is true of all its lookups.
#pragma once

#include "support/Files.h"

namespace cuspill {

struct Lookup {
  enum class Found : uint8_t { Nothing, File, Folder };
  std::string path;
  Found found = Found::Nothing;
  /// The digest of the contents, or empty if Clang did not read them.
  std::string digest;
};
inline auto fields(Lookup &v) { return std::tie(v.path, v.found, v.digest); }

/// Whether Clang would find the same now, with these buffers in place of their files.
bool stillHolds(const Lookup &lookup, llvm::ArrayRef<Buffer> buffers);

} // namespace cuspill
