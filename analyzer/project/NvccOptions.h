// The table of nvcc's options, and how cuspill treats each. Start at matchNvccOption().
#pragma once

#include "support/Text.h"

namespace cuspill {

enum class Arity : uint8_t { None, Value, List };

/// What cuspill does with an option of nvcc.
enum class Role : uint8_t {
  /// Left out: it chooses a phase, writes a file, is for the linker, or only changes how
  /// messages look.
  Drop,
  /// It decides which warnings there are, and whether they are errors.
  Warning,
  /// Passed to the measuring compile, and otherwise ignored.
  Pass,
  /// Passed to the measuring compile, and affects device code generation.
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
  FastCompile,
  PreciseDivision,
  PreciseSqrt,
  FlushDenormals,
  Contract,
  Restrict,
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
  /// The equivalent Clang flag. Any value is appended to it.
  StringRef clangFlag = "";
};

llvm::ArrayRef<NvccOption> nvccOptions();

struct OptionMatch {
  const NvccOption *option = nullptr;
  /// The value, if it is part of the word.
  std::optional<StringRef> value;
};

/// The result's `option` is null if the word is not an nvcc option.
OptionMatch matchNvccOption(StringRef word);

} // namespace cuspill
