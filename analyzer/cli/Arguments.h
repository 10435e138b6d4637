#pragma once

#include "driver/Options.h"
#include "report/Formats.h"

namespace cuspill {

enum class Command : uint8_t { Check, Baseline, Hook, Lsp, Compdb, Doctor, Help, Version };

struct Output {
  const Format *format = formats().begin();
  /// Empty: standard output.
  std::string file;
};

struct Arguments {
  Command command = Command::Help;
  RunOptions run;
  /// From --format and -o.
  Output output;
  /// From --report.
  std::vector<Output> reports;
  /// Off stands for never.
  Level failOn = Level::Error;
  /// Unset: on a terminal.
  std::optional<bool> colour;
};

/// Takes the words after the program's name.
Expected<Arguments> parseArguments(llvm::ArrayRef<std::string> words);

std::string helpText();

} // namespace cuspill
