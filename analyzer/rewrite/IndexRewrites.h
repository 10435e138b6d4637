#pragma once

#include "rewrite/SourceEditor.h"

namespace cuspill {

/// Ways to keep the function's arrays in registers, though it indexes them at run time: selects in
/// place of the index, and a constant bound for a loop that counts it.
std::vector<Rewrite> indexRewrites(const clang::FunctionDecl &function, const SourceEditor &editor);

} // namespace cuspill
