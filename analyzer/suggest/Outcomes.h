// Compares one kernel on one target before and after a change: what it loses, and whether the
// change is out of the question. Start at outcomeOf() and objectionTo().
#pragma once

#include "model/Suggestion.h"

namespace cuspill {

/// The facts must have a measurement.
struct KernelState {
  const Kernel &kernel;
  const TargetFacts &facts;
};

Outcome::Side sideOf(const KernelState &state);
Outcome outcomeOf(const KernelState &before, const KernelState &after);

/// Whether it spills more, has a larger stack or loses occupancy.
bool isWorse(const Outcome &outcome);

/// Why the change must not be made, to follow its title. Empty if there is no reason.
std::string objectionTo(const KernelState &before, const KernelState &after);

/// Why the PTX ISA forbids the kernel to spill to shared memory. `kernels` are all of its compile.
/// Empty if it does not.
std::string whySharedSpillsAreForbidden(const TargetFacts &facts,
                                        llvm::ArrayRef<const Kernel *> kernels);

/// Adds what the change takes for granted about the launches that are not known. `subject` is the
/// kernel that the change is for.
void requireLaunchPromises(llvm::ArrayRef<std::pair<const Kernel *, Outcome>> outcomes,
                           const KernelId &subject, Rewrite &rewrite);

} // namespace cuspill
