// cuspill under clang-tidy: the cuspill-tidy wrapper, and how the module learns its compile
// command.
#pragma once

#include "commands/Request.h"
#include "project/TidyArguments.h"

namespace cuspill {

/// Runs clang-tidy with the module loaded, and with compile commands that it can read. `clangTidy`
/// is the one that the build found, or empty. Returns clang-tidy's status.
Expected<int> runTidy(const Context &context, const std::string &clangTidy, const Strings &words);

/// The database or the flags that this process, which is a clang-tidy, was started with. `origin`
/// is the database that its command was translated from, if it was. `configured` is from
/// .clang-tidy.
Expected<Selection> selectionOfClangTidy(const std::optional<std::string> &origin,
                                         const TidyAdjustments &configured);

/// Whether this process, which is a clang-tidy, was told to apply or to export fixes.
bool clangTidyWantsFixes();

} // namespace cuspill
