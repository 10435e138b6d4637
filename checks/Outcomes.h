// Queries that several rules share: on which targets a kernel spills or uses local memory, and
// which causes are large enough to report.
#pragma once

#include "checks/Rules.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace cuspill {

/// A target on which a kernel is affected, and by how much.
struct Affected {
  const TargetFacts *facts = nullptr;
  unsigned amount = 0;
};

/// The targets with an amount above zero, the worst first. Estimates count only where no target
/// has a measured amount, so that one finding has one kind of evidence.
std::vector<Affected> affectedTargets(const Kernel &kernel,
                                      llvm::function_ref<unsigned(const TargetFacts &)> amountOn);

/// A finding about those targets, with the evidence and the weight of the first.
Finding findingOn(const Kernel &kernel, llvm::ArrayRef<Affected> targets, const Location &location,
                  std::string message);

/// The measured spill stores if they reach the thresholds, else the estimated shortfall in bytes.
unsigned spillOn(const TargetFacts &facts, const Policy &policy);

/// The register count against which a cause's share is computed.
unsigned registersNeeded(const TargetFacts &facts);

/// Whether its causes are measured, or come from an estimate that finds enough live values to
/// account for the measured registers. Other causes would mislead.
bool causesExplain(const TargetFacts &facts);

/// Whether the cause holds enough of the registers to be worth a note.
bool isNoteworthy(const Cause &cause, const TargetFacts &facts);

/// Whether the cause holds enough of the registers to be blamed.
bool isMaterial(const Cause &cause, const TargetFacts &facts, const Policy &policy);

/// For a kernel that spills or is above the register threshold: a finding at the heaviest cause of
/// that kind if it is material. `describe` gives the message up to the kernel's outcome.
Findings blameCause(const Kernel &kernel, const Policy &policy,
                    llvm::function_ref<std::optional<Cause>(const PeakCauses &)> pick,
                    llvm::function_ref<std::string(const Cause &, const PeakCauses &)> describe);

/// The heaviest cause of the kind that lies in the author's code.
std::optional<Cause> heaviest(const PeakCauses &found, CauseKind kind);

/// A variable in local memory, and the targets on which it is in memory.
struct InMemory {
  const LocalVariable *variable = nullptr;
  std::vector<Affected> targets;
};

/// Null if the author's code has none in memory.
const LocalVariable *largestInMemory(const TargetFacts &facts);

/// The variables in local memory that reach the threshold and that the author can change.
std::vector<InMemory> variablesInMemory(const Kernel &kernel, const Policy &policy);

} // namespace cuspill
