// The words for a compiler's warning: what happened, and what to do about it.
#pragma once

#include "checks/Wording.h"

namespace cuspill {

/// "ptxas serialises the wgmma instructions of 'k' for want of registers".
std::string describeWarning(const CompilerWarning &warning, const Kernel &kernel);

/// The warning's cause and its cure.
std::vector<Note> warningNotes(const CompilerWarning &warning, const Kernel &kernel,
                               const TargetFacts &facts);

} // namespace cuspill
