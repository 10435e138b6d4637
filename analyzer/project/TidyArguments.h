// Parses clang-tidy's command line, and translates Clang's CUDA flags to nvcc's. Start at
// parseTidyArguments().
#pragma once

#include "support/Error.h"

#include <optional>

namespace cuspill {

/// A parsed clang-tidy command line.
struct TidyArguments {
  Strings files;
  /// From -p.
  std::string database;
  /// Those after `--`.
  std::optional<Strings> flags;
  /// The macros and include paths of --extra-arg and --extra-arg-before.
  Strings extraFlags;
  /// All but the files, -p and the flags.
  Strings options;
};

/// Takes the words after the program's name.
Expected<TidyArguments> parseTidyArguments(const Strings &words);

/// Whether flags for a CUDA compile are Clang's rather than nvcc's.
bool areClangFlags(const Strings &flags);

/// What nvcc would be given for the same code.
Expected<Strings> asNvccFlags(const Strings &clangFlags);

} // namespace cuspill
