// Generates the --help text and the shell completion scripts from the option table.
#pragma once

#include "support/Error.h"

namespace cuspill {

/// Of one command, or with no such name of them all.
std::string helpText(StringRef commandName = "");

Expected<std::string> completionScript(StringRef shell);

} // namespace cuspill
