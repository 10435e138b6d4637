// Writes confirmed suggestions to the user's files.
#pragma once

#include "model/Suggestion.h"
#include "support/Error.h"

namespace cuspill {

/// Applies the suggestions with those numbers, which count from 1. With no numbers it applies, for
/// each kernel, the best that keeps the meaning. Returns the numbers that were applied. If a file
/// has changed since it was compiled, nothing is written.
Expected<std::vector<unsigned>> applySuggestions(llvm::ArrayRef<Suggestion> all,
                                                 const std::string &root,
                                                 std::vector<unsigned> numbers);

} // namespace cuspill
