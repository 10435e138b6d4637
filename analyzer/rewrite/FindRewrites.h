// Tries every rule in rewrite/Rules.h on a kernel and on the user's functions that it calls. The
// results are candidates, which `suggest` ranks and compiles. Start at findRewrites().
#pragma once

#include "model/Rewrite.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cuspill {

class SourceEditor;

/// `kernel` must be a definition.
Rewrites findRewrites(const clang::FunctionDecl &kernel, const SourceEditor &editor);

} // namespace cuspill
