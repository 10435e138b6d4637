// Prints a report as a self-contained HTML page.
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// Prints one page with no external resources. It inlines the files in report/page and the data.
void printHtml(const Report &report, llvm::raw_ostream &out);

} // namespace cuspill
