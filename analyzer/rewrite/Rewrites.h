#pragma once

#include "model/Rewrite.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cuspill {

/// Of the kernel and the author's functions that it calls.
Rewrites rewritesOf(const clang::FunctionDecl &kernel, const PathContext &paths);

} // namespace cuspill
