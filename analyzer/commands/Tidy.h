// cuspill under clang-tidy: the cuspill-tidy wrapper, and how the module learns its compile
// command.
#pragma once

#include "commands/Request.h"
#include "project/TidyArguments.h"

namespace cuspill {

/// The words that start a stock clang-tidy with the module loaded. `clangTidy` is the one that the
/// build found, or empty.
Expected<Strings> clangTidyWithModule(const Installation &installation,
                                      const std::string &clangTidy);

/// The whole of cuspill-tidy. It runs the clang-tidy that `command` gives with compile commands
/// that it can read, and returns its status. `executable` is cuspill-tidy's own path.
int runTidy(const std::string &executable,
            llvm::function_ref<Expected<Strings>(const Installation &)> command,
            const Strings &words);

/// The database or the flags that this process, which is a clang-tidy, was started with. `origin`
/// is the database that its command was translated from, if it was. `configured` is from
/// .clang-tidy.
Expected<Selection> selectionOfClangTidy(const std::optional<std::string> &origin,
                                         const TidyAdjustments &configured);

/// Whether this process, which is a clang-tidy, was told to apply or to export fixes.
bool clangTidyWantsFixes();

} // namespace cuspill
