// The layout of `cuspill explain`: headings, wrapped paragraphs and numbered items. See Page.
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// One kernel's page, about one of its targets.
struct Page {
  static constexpr size_t width = 100;

  const Report &report;
  const Kernel &kernel;
  const TargetFacts &facts;
  llvm::raw_ostream &out;

  void heading(StringRef text) const;
  /// A heading after a blank line.
  void section(StringRef title) const;
  /// The first line starts with the label, and the others hang under its end.
  void paragraph(StringRef text, const std::string &label = "") const;
  void item(unsigned number, const Location &location, StringRef text) const;
  /// Says how many items of a list are not shown, if any.
  void omitted(size_t count, size_t shown, StringRef noun) const;
  /// The line's text without its indentation, in at most that many columns.
  std::string sourceAt(const Location &line, size_t columns) const;
};

/// Printable text in at most that many columns.
std::string clipped(StringRef text, size_t width);

} // namespace cuspill
