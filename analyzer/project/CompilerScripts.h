// Reads a link or a shell script that stands in for a compiler, without running it. Start at
// CompilerScripts::commandBehind().
#pragma once

#include "project/Recognition.h"

namespace cuspill {

/// Reads each program once, so it must not outlive a change to one.
class CompilerScripts {
public:
  /// The command that the call comes down to: the script's variables, the compiler that it hands
  /// its arguments to, its own flags, and those arguments. Empty if the program is no link to
  /// nvcc or nvcc_wrapper and no such script, or if it chooses between kinds of compiler.
  Strings commandBehind(const CompilerCall &call, const std::string &folder);

private:
  /// With "$@" in place of the arguments.
  std::map<std::string, Strings> patterns;
};

/// As dialectOf(entry), for the many entries of a database.
Dialect dialectOf(const DatabaseEntry &entry, CompilerScripts &scripts);

} // namespace cuspill
