#pragma once

#include "driver/Options.h"

namespace cuspill::lsp {

/// Speaks the Language Server Protocol on the standard streams. Gives whether the editor ended the
/// conversation properly.
bool serve(RunOptions options);

} // namespace cuspill::lsp
