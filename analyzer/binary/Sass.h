// Parses the listing of `nvdisasm -c -plr -lrm narrow` into functions and instructions. Start at
// readSass().
#pragma once

#include "support/Error.h"

#include <llvm/ADT/SmallVector.h>

#include <bitset>

namespace cuspill {

/// R0 to R254 have their own numbers, and the uniform registers follow them.
constexpr unsigned firstUniformRegister = 256;
constexpr unsigned sassRegisterCount = 384;

struct SassInstruction {
  /// From the start of its section.
  unsigned offset = 0;
  /// The branch labels that stand before it.
  Strings labels;
  /// With its predicate, and without its semicolon.
  std::string text;
  /// With its modifiers, such as "STL.64".
  std::string opcode;
  bool predicated = false;
  /// The labels and functions that it names.
  Strings targets;
  llvm::SmallVector<unsigned, 4> writes;
  llvm::SmallVector<unsigned, 4> reads;
  /// The registers that nvdisasm shows as live on the row above.
  std::bitset<sassRegisterCount> liveAbove;

  /// "STL" for "STL.64".
  StringRef name() const { return StringRef(opcode).split('.').first; }
  /// The function that it calls by name. ptxas also uses CALL for a jump to a label.
  StringRef callee() const {
    return name() == "CALL" && targets.size() == 1 && !targets.front().starts_with(".L")
               ? StringRef(targets.front())
               : "";
  }
};

struct SassFunction {
  /// A function that is compiled for one kernel is called `$kernel$function`.
  std::string symbol;
  /// The function after which its section is named.
  std::string section;
  std::vector<SassInstruction> instructions;
};

/// It is an error if the listing has no register table, or no instruction.
Expected<std::vector<SassFunction>> readSass(StringRef listing);

} // namespace cuspill
