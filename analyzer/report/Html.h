// Prints a report as a self-contained HTML page.
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// One page that loads nothing: the files in report/page, and the data that they show.
void printHtml(const Report &report, llvm::raw_ostream &out);

} // namespace cuspill
