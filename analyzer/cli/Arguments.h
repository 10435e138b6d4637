// Parses cuspill's command line. Start at parseArguments().
#pragma once

#include "commands/Request.h"

namespace cuspill {

enum class Command : uint8_t {
  Check,
  Baseline,
  Explain,
  Suggest,
  Bisect,
  Diff,
  Merge,
  Hook,
  Launch,
  Lsp,
  Compdb,
  Init,
  Doctor,
  Completion,
  Help,
  Version
};

struct Arguments : Invocation {
  Command command = Command::Help;
  Settings settings;
  /// For `launch`.
  Strings compileCommand;
  unsigned memoryGiB = defaultMemoryGiB;
  bool verbose = false;

  Selection &selection() { return request.selection; }
  CommandOverrides &overrides() { return request.selection.overrides; }
};

/// Parses the words after the program's name. `defaults` has the settings that apply unless an
/// option overrides them.
Expected<Arguments> parseArguments(llvm::ArrayRef<std::string> words, Settings defaults = {});

} // namespace cuspill
