// Presents suggestions as terminal text, and as fixes for an editor's menu.
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// Each kernel's suggestions, numbered through the report, with their diffs and figures.
void printSuggestions(const Report &report, llvm::raw_ostream &out);

/// For a menu: the confirmed changes that help the finding's kernels, each titled with its figures,
/// and the finding's own fix unless it is among them.
std::vector<Fix> fixesFor(const Finding &finding, const Report &report);

} // namespace cuspill
