#pragma once

#include "driver/Options.h"
#include "model/Finding.h"

namespace cuspill {

enum class Command : uint8_t { Check, Baseline, Doctor, Help, Version };
enum class Format : uint8_t { Text, Json };

struct Arguments {
  Command command = Command::Help;
  RunOptions run;
  Format format = Format::Text;
  std::string output;
  /// Off stands for never.
  Level failOn = Level::Error;
  /// Unset: on a terminal.
  std::optional<bool> colour;
};

/// Takes the words after the program's name.
Expected<Arguments> parseArguments(llvm::ArrayRef<std::string> words);

std::string helpText();

} // namespace cuspill
