// Describes the value that each PTX instruction computes: what kind it is, and where it is used.
// Start at PtxDefinitions.
#pragma once

#include "binary/PtxInstruction.h"
#include "model/Outline.h"

#include <map>

namespace cuspill {

/// The instructions of one source line that compute the same kind of value. Unrolling makes many.
struct Definition {
  enum class Type : uint8_t { Unknown, Integer, Float, Double };

  InlineChain origin;
  /// A few of the other places that use the value.
  std::vector<InlineChain> uses;
  Operation operation = Operation::Other;
  Type type = Type::Unknown;
  /// It writes a register, unlike a store or a branch.
  bool hasResult = false;
  bool accessesMemory = false;
  /// It is a 64-bit integer or pointer.
  bool wide = false;
  /// An address is computed from it.
  bool feedsAddress = false;
  /// It is an address itself.
  bool pointer = false;
  /// It is one of several definitions of a register, as for a variable that a loop updates.
  bool carried = false;
  /// It adds a constant to its own register.
  bool steps = false;
  /// It has no line of its own, and has taken that of its first use.
  bool moved = false;
  /// It reads a kernel parameter.
  bool readsParameter = false;
  /// The kernel parameter, from 1, that it reads, points into or is loaded through; else zero.
  unsigned parameter = 0;
  /// Likewise for a shared or global variable, by its symbol.
  std::string symbol;
  /// The built-in variable that it reads, such as "threadIdx.x".
  std::string builtin;
};
inline auto fields(Definition &v) {
  return std::tie(v.origin, v.uses, v.operation, v.type, v.hasResult, v.accessesMemory, v.wide,
                  v.feedsAddress, v.pointer, v.carried, v.steps, v.moved, v.readsParameter,
                  v.parameter, v.symbol, v.builtin);
}

/// The definitions of one PTX function, by the lines of the PTX text.
class PtxDefinitions {
public:
  /// `kernel` is the function's symbol if it is a kernel, and otherwise empty.
  PtxDefinitions(StringRef kernel, llvm::ArrayRef<PtxInstruction> instructions);

  /// An index into `all`. Absent if no instruction of the function is on that line.
  std::optional<unsigned> at(unsigned ptxLine) const;

  std::vector<Definition> all;
  /// From the line of each wgmma.fence to the lines of the wgmma instructions up to the next.
  std::map<unsigned, std::vector<unsigned>> wgmmaAfterFence;

private:
  struct Lines {
    unsigned first = 0;
    unsigned definition = 0;
  };
  /// The key is an instruction's last line.
  std::map<unsigned, Lines> byLine;
};

} // namespace cuspill
