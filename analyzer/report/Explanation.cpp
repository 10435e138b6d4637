#include "report/Explanation.h"

#include "checks/Wording.h"
#include "gpu/Occupancy.h"

namespace cuspill {
namespace {

void addSteps(const Kernel &kernel, const TargetFacts &facts, Explanation &explanation) {
  if (!hasKnownLimits(facts.target.arch))
    return;
  const Architecture &arch = architectureOf(facts.target.arch);
  const ResourceUsage figures = facts.measured
                                    ? ResourceUsage(*facts.measured)
                                    : ResourceUsage{.registers = facts.estimate->registers};
  std::optional<KernelLaunch> launch;
  for (const KernelLaunch &known : knownLaunches(kernel, facts))
    if (!launch ||
        occupancyOf(facts, figures, known).percent < occupancyOf(facts, figures, *launch).percent)
      launch = known;
  // Without a launch, use blocks of one warp per sub-partition, which show every occupancy step
  // that registers alone can cause.
  const auto percentAt = [&](unsigned registers) {
    ResourceUsage supposed = launch ? figures : ResourceUsage{};
    supposed.registers = registers;
    return (launch ? occupancyOf(facts, supposed, *launch)
                   : occupancyOf(arch, supposed, {.threads = 4 * warpSize}))
        .percent;
  };
  explanation.threads = launch ? launch->threads : 0;
  explanation.percent = percentAt(figures.registers);
  const auto lowest = lowestOccupancy(kernel, facts);
  explanation.upperBound = lowest && lowest->upperBound;
  for (unsigned fewer = figures.registers; fewer > 0 && !explanation.stepUp; --fewer)
    if (percentAt(fewer) > explanation.percent)
      explanation.stepUp = {fewer, percentAt(fewer)};
  for (unsigned more = figures.registers; more <= facts.cap.registers && !explanation.stepDown;
       ++more)
    if (percentAt(more) < explanation.percent)
      explanation.stepDown = {more, percentAt(more)};
}

void addFrame(const TargetFacts &facts, Explanation &explanation) {
  unsigned rest = facts.verdict() ? facts.measured->stackBytes + facts.measured->calleeStackBytes
                                  : facts.estimate.value_or(Estimate{}).stackBytes;
  const auto add = [&](StringRef kind, std::string description, unsigned bytes,
                       const Location &location = {}) {
    if (bytes = std::min(bytes, rest); bytes > 0)
      explanation.frame.push_back({kind, std::move(description), bytes, location});
    rest -= bytes;
  };
  // Variables can share a slot, and the largest is then the one that sizes it.
  std::vector<LocalVariable> variables = facts.inMemory;
  std::ranges::stable_sort(variables, std::greater(), &LocalVariable::bytes);
  for (const LocalVariable &variable : variables) {
    const std::vector<Note> reasons = reasonNotes(variable);
    add("variable",
        quotedName(variable) +
            (reasons.empty()
                 ? ""
                 : formatted("; {0}: {1}", lineName(reasons.front().location, variable.location),
                             reasons.front().message)),
        variable.bytes, variable.location);
  }
  if (facts.verdict() == nullptr) {
    add("other", "spill slots and runtime frames", rest);
    return;
  }
  for (const FrameSlot &slot : facts.measured->frame)
    if (slot.kind == FrameSlot::Kind::PrintfArguments)
      add("printf", "printf's arguments", slot.bytes, slot.forcedAt);
    else if (slot.kind == FrameSlot::Kind::MathSlowPath)
      add("math", "the slow path of a precise math function", slot.bytes, slot.forcedAt);
  if (facts.measured->frameUnknown)
    add("other", "spill slots, variables or runtime frames; the binary does not say which", rest);
  add("calls", "registers saved around calls", facts.abiSaveBytes());
  if (facts.spillBytes() > 0)
    add("spill", "spill slots", rest);
  add("other", "alignment, and what ptxas keeps for calls", rest);
}

} // namespace

std::optional<unsigned> uncappedRegisters(const TargetFacts &facts) {
  if (facts.verdict() == nullptr)
    return std::nullopt;
  if (facts.cap.origin == RegisterCap::Origin::Architecture)
    return facts.measured->registers;
  return facts.measured->uncappedRegisters == 0 ? std::nullopt
                                                : std::optional(facts.measured->uncappedRegisters);
}

Explanation explanationOf(const Kernel &kernel, const TargetFacts &facts) {
  Explanation explanation;
  addSteps(kernel, facts, explanation);
  addFrame(facts, explanation);
  if (const auto found = facts.peakCauses()) {
    for (const StringRef kind : causeKindNames)
      explanation.shares.push_back({kind});
    for (const Cause &cause : found->causes)
      explanation.shares[static_cast<size_t>(cause.kind)].registers += cause.registers;
  }
  if (facts.estimate)
    explanation.shares.push_back({"vector-alignment", facts.estimate->profile.alignmentRegisters});
  if (const Spills *spills = facts.spills())
    for (const SpillSite &site : spills->sites)
      explanation.spills.push_back({{site.location, site.instructions}, site.loopDepth});
  else if (facts.spillBytes() > 0)
    for (const SpillLine &line : facts.measured->spillLines)
      explanation.spills.push_back({line});
  return explanation;
}

} // namespace cuspill
