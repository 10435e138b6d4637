// Describes the traces of a binary's kernels, with the names of variables where the source is at
// hand. Start at BinaryNames::describe().
#pragma once

#include "engine/OutlineIndex.h"
#include "engine/ReadBinary.h"

namespace cuspill {

/// It parses each source once for each architecture.
class BinaryNames {
public:
  BinaryNames(const Context &context, const Plan &plan, const Depth &depth)
      : context(context), plan(plan), depth(depth) {}

  /// Gives each traced kernel its machine code, and names the variables in memory.
  void describe(const SelectedBinary &binary, BinaryReading &reading);

private:
  struct Parsed {
    OutlineIndex index;
    /// By the kernel's name.
    std::map<std::string, std::vector<LocalVariable>> locals;
  };

  /// Null if the source is not at hand, or may not be the one that was compiled.
  const Parsed *sourceOf(const SelectedBinary &binary, const Kernel &kernel, Arch arch);
  Parsed parse(const std::string &file, Arch arch);

  const Context &context;
  const Plan &plan;
  const Depth &depth;
  /// The binary chooses which source is parsed, so no configuration there may choose a program.
  std::optional<Context> restricted;
  std::map<std::pair<std::string, Arch>, Parsed> parsed;
};

} // namespace cuspill
