// Compares two copies of a source file.
#pragma once

#include "model/Diff.h"

namespace cuspill {

/// How the file `after` differs from `before`, under the given name. White space and comments do
/// not count. Empty if there is no file `before`.
std::vector<Hunk> hunksBetween(const std::string &before, const std::string &after,
                               const std::string &name);

} // namespace cuspill
