// Prints a report as compiler-style diagnostics, the default format. Start at printText().
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// The findings as a compiler prints them, then the tables and a line of totals. It is in colour if
/// the stream has colours enabled.
void printText(const Report &report, llvm::raw_ostream &out);

/// The notices and the problems, for the error stream of every format.
void printRemarks(const Report &report, llvm::raw_ostream &out);

} // namespace cuspill
