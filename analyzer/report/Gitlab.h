// Prints a report in GitLab's Code Quality format.
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// GitLab's Code Quality report.
void printGitlab(const Report &report, llvm::raw_ostream &out);

} // namespace cuspill
