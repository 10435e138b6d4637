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
/// The same for the registers that ptxas is estimated to use.
std::string estimatedUseOf(const TargetFacts &facts);

/// Registers, spill stores, stack and shared memory, each with its unit.
std::string summaryOf(const ResourceUsage &figures);

/// What a cause does at the peak: "all 96 elements of 'held' are live across the loop at line 8".
std::string describeCause(const Cause &cause, const PeakCauses &found);

/// "a measured 96 registers", or "an estimated 96 registers".
std::string registersOf(const Cause &cause, const PeakCauses &found);

/// What the cause does, and then its registers in parentheses.
std::string causeWithShare(const Cause &cause, const PeakCauses &found);

/// "'eval' calls itself".
std::string describeUnbounded(const UnboundedStack &stack);

/// "line 8" for a reader who is in that file, and otherwise "churn.h:8".
std::string lineName(const Location &line, const Location &reader);

/// Where the cap comes from that the spilling code is under.
Note capNote(const Kernel &kernel, const TargetFacts &facts);

/// The few heaviest causes.
std::vector<Note> causeNotes(const TargetFacts &facts);

/// The index, call or escape that forces the variable into memory, where it is known.
std::vector<Note> reasonNotes(const LocalVariable &variable);

} // namespace cuspill
