#pragma once

#include "engine/Context.h"
#include "report/Formats.h"

namespace cuspill {

enum class Command : uint8_t {
  Check,
  Baseline,
  Explain,
  Suggest,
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

struct Output {
  const Format *format = formats().begin();
  /// Empty: standard output.
  std::string file;
};

struct Arguments {
  Command command = Command::Help;
  /// For `launch`, its flags are the compile command.
  RunOptions run;
  /// From --format and -o.
  Output output;
  /// From --report.
  std::vector<Output> reports;
  /// Off stands for never.
  Level failOn = Level::Error;
  /// Unset: on a terminal.
  std::optional<bool> colour;
  /// The suggestions to make; none stands for the safe ones.
  std::optional<std::vector<unsigned>> apply;
  unsigned memoryGiB = defaultMemoryGiB;
};

/// Takes the words after the program's name.
Expected<Arguments> parseArguments(llvm::ArrayRef<std::string> words);

} // namespace cuspill
