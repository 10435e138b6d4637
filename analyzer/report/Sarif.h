// Prints a report as SARIF.
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// SARIF 2.1.0, within the limits of GitHub code scanning.
void printSarif(const Report &report, llvm::raw_ostream &out);

} // namespace cuspill
