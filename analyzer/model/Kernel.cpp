#include "model/Kernel.h"
#include "model/KernelLabels.h"

#include <algorithm>

namespace cuspill {

std::string LaunchBounds::spelling() const {
  if (minBlocks == 0)
    return formatted("__launch_bounds__({0})", maxThreads);
  return formatted("__launch_bounds__({0}, {1})", maxThreads, minBlocks);
}

StringRef nameOf(Stage stage) {
  switch (stage) {
  case Stage::BeforeLink:
    return "before-link";
  case Stage::BeforeLto:
    return "before-lto";
  case Stage::Debug:
    return "debug";
  case Stage::Final:
    break;
  }
  return "final";
}

const Measurement *TargetFacts::verdict() const {
  return measured && measured->stage != Stage::Debug ? &*measured : nullptr;
}

unsigned TargetFacts::abiSaveBytes() const {
  // If a callee had run out of registers, the kernel would be at its cap. Below the cap, the
  // callees' spill stores are therefore ABI saves.
  if (!measured || !measured->abiCalls || measured->registers >= cap.registers)
    return 0;
  int bytes = 0;
  for (const CalleeSpill &callee : measured->calleeSpills)
    bytes += callee.ownCap == 0 ? callee.storeBytes : 0;
  return std::max(bytes, 0);
}

unsigned TargetFacts::spillBytes() const {
  return measured ? measured->spillBytes(abiSaveBytes()) : 0;
}

unsigned TargetFacts::runtimeFrameBytes() const {
  if (!measured)
    return 0;
  unsigned bytes = abiSaveBytes();
  bool variables = false;
  for (const FrameSlot &slot : measured->frame) {
    if (slot.kind == FrameSlot::Kind::Variable)
      variables = true;
    else
      bytes += slot.bytes;
  }
  const bool nothingElse = bytes > 0 && !variables && spillBytes() == 0; // then padding counts too
  return nothingElse ? measured->stackBytes : std::min(bytes, measured->stackBytes);
}

const MachineCode *TargetFacts::machineCode() const {
  return verdict() != nullptr && measured->sass ? &*measured->sass : nullptr;
}

const Spills *TargetFacts::spills() const {
  const MachineCode *code = machineCode();
  return code != nullptr && code->spills && spillBytes() > 0 ? &*code->spills : nullptr;
}

std::optional<unsigned> TargetFacts::spillsInLoops() const {
  if (const Spills *known = spills())
    return known->inLoops;
  return verdict() != nullptr && spillBytes() == 0 && !measured->spillsUnknown ? std::optional(0U)
                                                                               : std::nullopt;
}

std::optional<PeakCauses> TargetFacts::peakCauses() const {
  const MachineCode *code = machineCode();
  if (code == nullptr || !code->causes)
    return estimate;
  PeakCauses found;
  found.evidence = Evidence::Measured;
  found.demand = code->demand;
  found.peak = code->peak;
  found.peakLoop = code->peakLoop;
  found.causes = *code->causes;
  return found;
}

std::optional<RegisterBudget> TargetFacts::tightestBudget() const {
  const unsigned estimated = estimate ? estimate->budget.registers : 0;
  if (verdict() == nullptr)
    return estimated == 0 ? std::nullopt : std::optional(estimate->budget);
  const MachineCode *code = machineCode();
  const auto found = std::ranges::find(measured->budgets, code ? code->budget : estimated,
                                       &RegisterBudget::registers);
  return found == measured->budgets.end() ? std::nullopt : std::optional(*found);
}

RegisterCap TargetFacts::bindingCap() const {
  if (const auto budget = tightestBudget())
    return {budget->registers, RegisterCap::Origin::SetMaxNReg, cap.options};
  if (verdict() != nullptr)
    for (const CalleeSpill &callee : measured->calleeSpills)
      if (callee.ownCap != 0 && 2 * callee.storeBytes >= static_cast<int>(spillBytes()))
        return {callee.ownCap, RegisterCap::Origin::LocalMaxNReg, cap.options};
  return cap;
}

bool Kernel::isEstimated() const {
  return llvm::any_of(targets, [](const TargetFacts &facts) { return facts.estimate.has_value(); });
}

std::string Kernel::familyName() const {
  return origin.callable.known() ? plainLabelOf(origin.callable) : unqualifiedName(id.name);
}

std::string Kernel::writtenName() const {
  return writtenNameOf(id.name, launcher.known() ? familyName() : "");
}

std::string Kernel::labelOf(const TargetFacts &facts) const {
  const auto differs = [&](auto property) {
    return llvm::any_of(targets, [&](const TargetFacts &other) {
      return std::invoke(property, other.target) != std::invoke(property, facts.target);
    });
  };
  if (!differs(&Target::toolkit))
    return facts.target.label();
  return formatted("{0} with CUDA {1}", facts.target.label(),
                   differs(&Target::release) ? facts.target.release() : facts.target.toolkit);
}

} // namespace cuspill
