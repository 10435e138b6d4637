// Reduces the shell line of a database entry to its one compile. Start at compileStepOf().
#pragma once

#include "project/Database.h"

namespace cuspill {

/// The entry with only the command that compiles its file, in the folder where that command runs.
/// It follows `cd`, `env -C`, `cmake -E chdir`, `sh -c` and libtool. The variables that the line
/// sets are expanded, and stay in front of the command, as NAME=VALUE words.
DatabaseEntry compileStepOf(DatabaseEntry entry);

/// Each command of the line that runs a program, in that form.
std::vector<DatabaseEntry> stepsOf(const DatabaseEntry &entry);

/// Whether the word stands for flags or a folder of headers that only the build's shell knows.
bool needsShell(StringRef word);

/// Whether compileStepOf() could change an entry with these words. Most have no shell syntax.
bool hasShellSyntax(llvm::ArrayRef<std::string> words);

/// Whether the word is NAME=VALUE.
bool isAssignment(StringRef word);

/// The value that the words before a program give the variable, else this process's value.
std::string variableFor(llvm::ArrayRef<std::string> wordsBefore, const char *name);

} // namespace cuspill
