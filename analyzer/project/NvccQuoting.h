// Splits and quotes the values of nvcc's options. nvcc splits a value at commas and pastes the
// pieces into the shell commands that run its steps, so these functions account for both.
#pragma once

#include "project/CompileCommand.h"

namespace cuspill {

/// Splits a list such as -D's at commas, except within double quotes. A backslash escapes the next
/// character.
Strings itemsOf(StringRef list);

/// The paths of a list such as -I's, where a backslash is part of a name.
Strings pathsOf(StringRef list);

/// The words that -Xcompiler or -Xptxas forwards.
Strings forwardedWords(StringRef list);

/// The argument that hands exactly this word to the host compiler.
std::string nvccHostFlag(StringRef flag);

/// The arguments that give the preprocessor exactly these paths, in this order.
Strings nvccPathArguments(llvm::ArrayRef<PathOption> paths);

/// The argument that names exactly this file. Fails for a path that nvcc cannot accept.
Expected<std::string> nvccSourceArgument(StringRef file);

} // namespace cuspill
