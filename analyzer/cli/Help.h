// Generates the --help text and the shell completion scripts from the option table.
#pragma once

#include "support/Error.h"

namespace cuspill {

/// The help for the named command, or the general help if there is no such command.
std::string helpText(StringRef commandName = "");

Expected<std::string> completionScript(StringRef shell);

} // namespace cuspill
