// Times a report's suggestions, and remembers those that have failed.
#pragma once

#include "commands/Request.h"

namespace cuspill {

/// Gives each suggestion its timing. `command` is for the shell.
Error timeSuggestions(const Context &context, const std::string &command, Report &report);

/// Gives a suggestion that failed when it was last timed that verdict again.
void recallFailures(const Cache &cache, Report &report);

/// Equal for the same change of the same files.
std::string identityOf(const Suggestion &suggestion);

} // namespace cuspill
