#include "binary/PtxInstruction.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

Location innermostInProject(const InlineChain &chain) {
  const auto line = llvm::find_if(chain, [](const Location &at) { return !at.library; });
  if (line != chain.end())
    return *line;
  return chain.empty() ? Location{} : chain.front();
}

DecodedPtx decode(const PtxInstruction &instruction) {
  const StringRef text = instruction.text;
  DecodedPtx decoded{.opcode = text.take_until(llvm::isSpace), .source = &instruction};
  const StringRef rest = text.drop_front(decoded.opcode.size()).ltrim();
  llvm::SplitString(rest, decoded.operands, ", \t{}()|");
  for (auto [position, operand] : llvm::enumerate(decoded.operands)) {
    if (!operand.starts_with("[") || decoded.address)
      continue;
    const auto [base, offset] = operand.trim("[]").split('+');
    operand = base;
    decoded.address = position;
    llvm::to_integer(offset, decoded.addressOffset, 10);
  }
  if (decoded.address != 0U &&
      !llvm::is_contained({"bra", "brx", "bar", "barrier", "call", "setmaxnreg"}, decoded.name())) {
    const StringRef first = rest.split(rest.starts_with("{") ? '}' : ',').first;
    decoded.resultCount =
        std::min(1 + first.count(',') + first.count('|'), decoded.operands.size());
  }
  return decoded;
}

} // namespace cuspill
