// The phrases and notes that several rules use in their messages.
#pragma once

#include "checks/Outcomes.h"

namespace cuspill {

std::string quotedName(const Kernel &kernel);

/// "'bins'", or a description of a variable that has no name.
std::string quotedName(const LocalVariable &variable);

/// "sm_80 and sm_90".
std::string labelsOf(const Kernel &kernel, llvm::ArrayRef<Affected> targets);

/// "78 bytes per thread on sm_90, 40 on sm_80".
std::string amountsOn(const Kernel &kernel, llvm::ArrayRef<Affected> targets, StringRef unit);

/// "lives" for a measurement, "is estimated to live" for an estimate.
std::string hedged(const TargetFacts &facts, StringRef measured, StringRef estimated);

/// "about 102 registers (87 to 128)".
std::string demandOf(const TargetFacts &facts);

/// Registers, spill stores, stack and shared memory, each with its unit.
std::string summaryOf(const ResourceUsage &figures);

/// What a cause does at the peak: "all 96 elements of 'held' are live across the loop at line 8".
std::string describeCause(const Cause &cause, const Estimate &estimate);

/// Where the cap comes from.
Note capNote(const Kernel &kernel, const TargetFacts &facts);

/// The few heaviest causes.
std::vector<Note> causeNotes(const TargetFacts &facts);

/// The index, call or escape that forces the variable into memory, where it is known.
std::vector<Note> reasonNotes(const LocalVariable &variable);

} // namespace cuspill
