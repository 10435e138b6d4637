#include "binary/SassOrigins.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

std::vector<unsigned> ptxLinesOf(const SassFunction &function,
                                 const std::optional<CubinLines> &table,
                                 const PtxDefinitions *ptx) {
  std::vector<unsigned> lines(function.instructions.size());
  if (!table || ptx == nullptr)
    return lines;
  // A wgmma never has a line. Those after a fence keep their order, and repeat if ptxas unrolls.
  const std::vector<unsigned> *wgmmas = nullptr;
  size_t next = 0;
  for (const auto [instruction, line] : llvm::zip(function.instructions, lines)) {
    line = table->at(function.section, instruction.offset).value_or(CubinLines::Row()).line;
    if (const auto fence = ptx->wgmmaAfterFence.find(line);
        fence != ptx->wgmmaAfterFence.end() && !fence->second.empty() &&
        std::exchange(wgmmas, &fence->second) != &fence->second)
      next = 0;
    if (wgmmas != nullptr && instruction.name().ends_with("GMMA") && !instruction.writes.empty())
      line = (*wgmmas)[next++ % wgmmas->size()];
  }
  return lines;
}

bool isRematerialised(const SassInstruction &instruction) {
  return instruction.reads.empty() && !instruction.writes.empty() &&
         !StringRef(instruction.text).contains("SR_");
}

unsigned parameterReadBy(const SassInstruction &instruction, const Cubin::Function &kernel) {
  const StringRef text = instruction.text;
  unsigned offset = 0;
  const bool copies = instruction.name().ends_with("MOV") || instruction.name().contains("LDC") ||
                      text.contains("RZ, RZ, c[");
  if (!copies || !isRematerialised(instruction) ||
      !llvm::to_integer(text.split(" c[0x0][").second.split(']').first, offset))
    return 0;
  const auto after = kernel.parameters.upper_bound(offset);
  return after == kernel.parameters.begin() ? 0 : std::prev(after)->second;
}

std::optional<Definition> correctedDefinition(const SassInstruction &instruction,
                                              const Definition &onItsLine) {
  const Operation operation = onItsLine.operation;
  const Definition unknown{
      .origin = onItsLine.origin, .operation = Operation::Constant, .moved = true};
  if (isRematerialised(instruction))
    return operation == Operation::Constant || operation == Operation::Load
               ? std::nullopt
               : std::optional(unknown);
  // ptxas computes an address on the line of its access if the offset does not fit there.
  if (onItsLine.accessesMemory &&
      llvm::is_contained({"IADD", "IADD3", "VIADD", "LEA", "UIADD3", "ULEA"}, instruction.name())) {
    Definition address = onItsLine;
    address.uses.clear();
    address.operation = Operation::Add;
    address.type = Definition::Type::Integer;
    address.feedsAddress = address.pointer = true;
    address.carried = address.wide = false;
    return address;
  }
  // A routine of ptxas's has no PTX, and is marked as moved.
  return onItsLine.hasResult || onItsLine.moved ? std::nullopt : std::optional(unknown);
}

} // namespace cuspill
