// Reads and applies the unified diffs that `cuspill suggest` writes, so that no `patch` is needed.
#pragma once

#include "support/Error.h"

#include <map>

namespace cuspill {

/// Maps each file, from the project's root, to its hunks. It refuses a path that leaves the root.
Expected<std::map<std::string, std::string>> hunksByFile(StringRef patch);

/// It fails unless the text has each hunk's lines at the hunk's own place. Line ends may differ.
Expected<std::string> withHunks(StringRef text, StringRef hunks);

} // namespace cuspill
