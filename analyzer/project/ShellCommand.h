// Reduces the shell line of a database entry to its one compile. Start at compileStepOf().
#pragma once

#include "project/Database.h"

namespace cuspill {

/// The entry with only the command that compiles its file, in the folder where that command runs.
/// It follows `cd`, `env -C`, `cmake -E chdir` and `sh -c`. The variables that the line sets stay
/// in front of the command, as NAME=VALUE words.
DatabaseEntry compileStepOf(DatabaseEntry entry);

/// Whether compileStepOf() could change an entry with these words. Most have no shell syntax.
bool hasShellSyntax(llvm::ArrayRef<std::string> words);

/// Whether the word is NAME=VALUE.
bool isAssignment(StringRef word);

/// The value that the words before a program give the variable, else this process's value.
std::string variableFor(llvm::ArrayRef<std::string> wordsBefore, const char *name);

} // namespace cuspill
