// The language server: the table of LSP methods, over a Workspace. Start at serve().
#pragma once

#include "commands/Request.h"

namespace cuspill::lsp {

/// Speaks the Language Server Protocol on the standard streams. The editor's settings are laid over
/// the request. Returns whether the editor sent `shutdown` before the end.
bool serve(const Context &context, const CheckRequest &request);

} // namespace cuspill::lsp
