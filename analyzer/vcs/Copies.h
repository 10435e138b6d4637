// Writes texts to a temporary tree, and compares two copies of a file.
#pragma once

#include "support/Files.h"

#include <map>

namespace cuspill {

/// A folder with only these files. A path is relative, and may contain "..".
Expected<ScratchFolder> copyOfFiles(const std::map<std::string, std::string> &texts);

/// The sorted lines of the file `after` that differ from those of `before`, or that follow a
/// deletion. White space does not count. Empty if there is no file `before`.
std::vector<unsigned> changedLines(const std::string &before, const std::string &after);

} // namespace cuspill
