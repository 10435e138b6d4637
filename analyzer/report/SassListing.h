// Prints a kernel's machine code under its source lines, with spills and loops marked.
#pragma once

#include "report/Page.h"

namespace cuspill {

void printSassListing(const Page &page, llvm::ArrayRef<ListedInstruction> listing);

} // namespace cuspill
