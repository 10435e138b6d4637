#include "report/Page.h"

#include "report/ReviewLocation.h"
#include "report/Table.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace cuspill {

std::string clipped(StringRef text, size_t width) {
  std::string shown = printable(replaceAll(text, "\t", "  "));
  if (widthOf(shown) <= width)
    return shown;
  shown.resize(std::min(shown.size(), 4 * width));
  while (!llvm::json::isUTF8(shown) || widthOf(shown) >= width)
    shown.pop_back();
  return shown + "…";
}

void Page::heading(StringRef text) const {
  out.changeColor(llvm::raw_ostream::SAVEDCOLOR, /*Bold=*/true) << clipped(text, width);
  out.resetColor() << "\n";
}

void Page::section(StringRef title) const {
  out << "\n";
  heading(title);
}

void Page::paragraph(StringRef text, const std::string &label) const {
  std::string line = label;
  for (const StringRef word : llvm::split(text, ' ')) {
    if (line.size() > label.size() && widthOf(line + printable(word)) >= width)
      out << std::exchange(line, std::string(label.size(), ' ')) << "\n";
    line += (line.size() > label.size() ? " " : "") + printable(word);
  }
  out << line << "\n";
}

void Page::item(unsigned number, const Location &location, StringRef text) const {
  paragraph((location.known() ? placeOf(location, kernel.location) + ": " : "") + text.str(),
            formatted("  {0,5}  ", number));
}

void Page::omitted(size_t count, size_t shown, StringRef noun) const {
  if (count > shown)
    paragraph("and " + counted(count - shown, "other " + noun.str()), "         ");
}

std::string Page::sourceAt(const Location &line, size_t columns) const {
  return clipped(report.sources.lineAt(line).value_or("").trim(), columns);
}

} // namespace cuspill
