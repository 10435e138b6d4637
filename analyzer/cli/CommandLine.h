// The cuspill executable: parses the command line and runs the command.
#pragma once

#include "support/Text.h"

namespace cuspill {

/// Takes the executable's own path and the words after the program's name. Returns the exit status.
int runCommandLine(const std::string &executable, llvm::ArrayRef<std::string> words);

} // namespace cuspill
