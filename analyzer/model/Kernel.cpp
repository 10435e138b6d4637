#include "model/Kernel.h"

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
    bytes += callee.storeBytes;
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
