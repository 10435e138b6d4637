// The table of nvcc's options, and how cuspill treats each. Start at matchNvccOption().
#pragma once

#include "support/Text.h"

namespace cuspill {

enum class Arity : uint8_t { None, Value, List };

/// What cuspill does with an option of nvcc.
enum class Role : uint8_t {
  /// Left out: it chooses a phase, writes a file, is for the linker, or only concerns warnings.
  Drop,
  /// Handed to the measuring compile, and of no other interest.
  Pass,
  /// The same, and it shapes the device code.
  Code,
  Toolchain,
  Output,
  OptionsFile,
  Macro,
  Path,
  Standard,
  HostFlags,
  PtxasFlags,
  GpuArchitecture,
  GpuCode,
  GenerateCode,
  MaxRegisters,
  FastMath,
  PreciseDivision,
  PreciseSqrt,
  Debug,
  DeviceOptimisation,
  Relocatable,
  Lto,
};

struct NvccOption {
  StringRef longName;
  StringRef shortName;
  Arity arity;
  Role role;
  /// The same for Clang; a value is appended.
  StringRef clangFlag = "";
};

llvm::ArrayRef<NvccOption> nvccOptions();

struct OptionMatch {
  const NvccOption *option = nullptr;
  /// The value, if it is part of the word.
  std::optional<StringRef> value;
};

/// No option if the word is none of nvcc's.
OptionMatch matchNvccOption(StringRef word);

} // namespace cuspill
