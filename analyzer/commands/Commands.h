// The sub-commands. Each is one file in this folder, prints its result and returns its exit status.
#pragma once

#include "commands/Output.h"

namespace cuspill {

using CommandFunction = ExitStatus(const Context &context, const Invocation &invocation);

CommandFunction runCheck, runBaseline, runExplain, runSuggest, runMerge, runHook, runCompdb,
    runInit, runDoctor, runBisect, runDiff;

/// Runs the compile command, and returns the compiler's status.
int runLaunch(const Context &context, const Strings &command);

/// If the words are those with which cuspill starts its own workers, this becomes one and does not
/// return.
void serveIfWorker(llvm::ArrayRef<std::string> words);

} // namespace cuspill
