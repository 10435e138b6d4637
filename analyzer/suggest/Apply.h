// Writes confirmed suggestions to the user's files.
#pragma once

#include "model/Suggestion.h"
#include "support/Error.h"

namespace cuspill {

/// The numbers, from 1, of the suggestions that need no choice by the user: for each kernel, the
/// best that keeps the meaning and is no trade. If they were timed, it is the fastest that keeps
/// the meaning and is faster than the original.
std::vector<unsigned> safestForEach(llvm::ArrayRef<Suggestion> suggestions);

/// Applies the suggestions with those numbers. If one has failed its timing, or a file has changed
/// since it was compiled, nothing is written.
Error applySuggestions(llvm::ArrayRef<Suggestion> all, const std::string &root,
                       llvm::ArrayRef<unsigned> numbers);

} // namespace cuspill
