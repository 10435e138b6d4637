// Prints a kernel's machine code under its source lines, with spills and loops marked.
#pragma once

#include "report/Page.h"
#include <set>

namespace cuspill {

void printSassListing(const Page &page, llvm::ArrayRef<ListedInstruction> listing);

/// The costliest of the traced kernels, as far as their listings fit in an HTML page or a shard.
std::set<const TargetFacts *> withRoomForListings(llvm::ArrayRef<Kernel> kernels);

} // namespace cuspill
