// Checks that an untrusted compile command can run only an installed compiler. Start at
// expectHarmless().
#pragma once

#include "project/CompileCommand.h"

namespace cuspill {

/// Whether the program is on PATH, or has an absolute path outside the folder.
bool isInstalled(StringRef program, StringRef folder);

/// Fails, naming the offending word, unless the command can run only an installed compiler. The
/// compiler must be outside the folder, and every option must be known not to load or start other
/// code.
Error expectHarmless(const CompileCommand &command, StringRef folder);

} // namespace cuspill
