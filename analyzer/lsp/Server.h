#pragma once

#include "engine/Context.h"

namespace cuspill::lsp {

/// Speaks the Language Server Protocol on the standard streams. Gives whether the editor ended the
/// conversation properly.
bool serve(RunOptions options);

} // namespace cuspill::lsp
