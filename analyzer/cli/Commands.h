#pragma once

#include "cli/Arguments.h"

namespace cuspill {

enum ExitStatus : uint8_t { Clean = 0, FindingsAtLevel = 1, Trouble = 2 };

/// Takes the words after the program's name.
int runCommandLine(const Installation &installation, llvm::ArrayRef<std::string> words);

ExitStatus runDoctor(const RunOptions &options);
ExitStatus runExplain(Arguments arguments);
ExitStatus runInit(const RunOptions &options);
ExitStatus runSuggest(Arguments arguments);

} // namespace cuspill
