// Checks that an untrusted compile command can run only an installed compiler. Start at
// expectHarmless().
#pragma once

#include "project/CompileCommand.h"

namespace cuspill {

/// Fails, naming the word, unless the command can run nothing but an installed compiler: none from
/// under the folder, and with only options that are known to load and start nothing else.
Error expectHarmless(const CompileCommand &command, StringRef folder);

} // namespace cuspill
