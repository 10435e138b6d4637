// Prints rows of text in aligned columns. Start at printTable().
#pragma once

#include "support/Text.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// Prints the rows indented, in columns. `alignment` has an 'l' or an 'r' for each.
void printTable(llvm::ArrayRef<Strings> rows, StringRef alignment, llvm::raw_ostream &out);

/// The terminal columns that printable text fills.
size_t widthOf(StringRef text);

} // namespace cuspill
