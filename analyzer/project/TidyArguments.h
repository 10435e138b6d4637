// Parses clang-tidy's command line, and translates Clang's CUDA flags to nvcc's. Start at
// parseTidyArguments().
#pragma once

#include "project/Selection.h"
#include "support/Error.h"

#include <optional>

namespace cuspill {

/// How clang-tidy is told to change each compile command, by its options or by .clang-tidy.
struct TidyAdjustments {
  /// --extra-arg-before, or ExtraArgsBefore.
  Strings before;
  /// --extra-arg, or ExtraArgs.
  Strings after;
  /// --removed-arg, or RemovedArgs.
  Strings removed;

  /// Of the flags to add, it keeps those that both nvcc and Clang take.
  void addTo(CommandOverrides &overrides) const;
};

/// A parsed clang-tidy command line.
struct TidyArguments {
  Strings files;
  /// From -p.
  std::string database;
  /// Those after `--`.
  std::optional<Strings> flags;
  TidyAdjustments adjustments;
  /// All but the files, -p and the flags.
  Strings options;
};

/// Takes the words after the program's name.
Expected<TidyArguments> parseTidyArguments(const Strings &words);

/// Whether flags for a CUDA compile are Clang's rather than nvcc's.
bool areClangFlags(const Strings &flags);

/// What nvcc would be given for the same code.
Expected<Strings> asNvccFlags(const Strings &clangFlags, const Strings &removed = {});

} // namespace cuspill
