#include "report/Table.h"

#include <llvm/Support/Unicode.h>

namespace cuspill {

size_t widthOf(StringRef text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

void printTable(llvm::ArrayRef<Strings> rows, StringRef alignment, llvm::raw_ostream &out) {
  std::vector<size_t> widths(alignment.size());
  for (const Strings &row : rows)
    for (auto [cell, width] : llvm::zip(row, widths))
      width = std::max(width, widthOf(printable(cell)));
  for (const Strings &row : rows) {
    std::string line;
    for (const auto [cell, width, side] : llvm::zip(row, widths, alignment)) {
      const std::string text = printable(cell);
      const std::string padding(width - widthOf(text), ' ');
      line += "  " + (side == 'r' ? padding + text : text + padding);
    }
    out << StringRef(line).rtrim() << "\n";
  }
}

} // namespace cuspill
