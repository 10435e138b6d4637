// Applies a fix's edits to a text, and prints them as a unified diff. An edit stays on one line.
#pragma once

#include "model/Fix.h"
#include "support/Error.h"

#include <map>
#include <set>

namespace cuspill {

/// Whether no two of the edits touch the same bytes.
bool areDisjoint(std::vector<Fix::Edit> edits);

std::set<std::string> filesEditedBy(const Fix &fix);

/// Applies the edits that are for the file, and ignores the others.
std::string edited(StringRef text, StringRef file, llvm::ArrayRef<Fix::Edit> edits);

/// The same edits, in order, with the line ends of each file.
Fix withLineEnds(Fix fix, const std::map<std::string, std::string> &texts);

/// For `patch -p1`. The texts are by file.
std::string unifiedDiff(const std::map<std::string, std::string> &texts,
                        llvm::ArrayRef<Fix::Edit> edits);

} // namespace cuspill
