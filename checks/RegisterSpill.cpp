#include "checks/SpillWording.h"

namespace cuspill {
namespace {

constexpr size_t mostCallees = 3;
constexpr size_t mostValues = 3;
constexpr size_t mostLines = 2;

std::vector<Note> whatIsSpilled(const Spills &spills) {
  std::vector<Note> notes;
  for (const SpilledValue &value : spills.values)
    if (value.location.known() && notes.size() < mostValues)
      notes.push_back({describeSpilled(value, value.location), value.location});
  return notes;
}

std::vector<Note> whereItSpills(const TargetFacts &facts) {
  const Measurement &measured = *facts.measured;
  std::vector<Note> notes;
  for (const CalleeSpill &callee : llvm::ArrayRef(measured.calleeSpills).take_front(mostCallees))
    notes.push_back({formatted("{0} bytes are spilled in its callee '{1}'", callee.storeBytes,
                               shortened(callee.name)),
                     callee.location});
  if (const Spills *spills = facts.spills()) {
    for (const SpillSite &site : llvm::ArrayRef(spills->sites).take_front(mostLines))
      notes.push_back({describeSite(site, *spills), site.location});
    return notes;
  }
  unsigned instructions = 0;
  for (const SpillLine &line : measured.spillLines)
    instructions += line.instructions;
  size_t shown = 0;
  for (const SpillLine &line : measured.spillLines)
    if (!line.location.library && shown++ < mostLines)
      notes.push_back({formatted("this line has {0} of its {1} spill stores and loads",
                                 line.instructions, instructions),
                       line.location});
  return notes;
}

std::string estimatedSpillOf(const TargetFacts &facts) {
  return facts.estimate->method == EstimateMethod::Assembled
             ? formatted("spill about {0} bytes per thread", facts.estimate->spillBytes)
             : "need " + demandOf(facts);
}

/// Any access in a loop outweighs any number of bytes.
unsigned weightOf(llvm::ArrayRef<Affected> targets) {
  constexpr unsigned byteBits = 18;
  unsigned inLoops = 0;
  for (const Affected &target : targets)
    inLoops = std::max(inLoops, target.facts->spillsInLoops().value_or(0));
  return (std::min(inLoops, ~0U >> byteBits) << byteBits) +
         std::min(targets.front().amount, (1U << byteBits) - 1);
}

} // namespace

Findings checkRegisterSpill(const Kernel &kernel, const Policy &policy) {
  const auto targets =
      affectedTargets(kernel, [&](const TargetFacts &facts) { return spillOn(facts, policy); });
  if (targets.empty())
    return {};
  const TargetFacts &worst = *std::ranges::max_element(targets, {}, [](const Affected &target) {
                                return target.facts->spillsInLoops().value_or(0);
                              })->facts;
  const Spills *spills = worst.spills();
  std::string message =
      worst.verdict()
          ? formatted("{0} spills {1}", quotedName(kernel),
                      amountsOn(kernel, targets, "bytes per thread"))
          : formatted("{0} is likely to spill on {1}: it is estimated to {2}", quotedName(kernel),
                      labelsOf(kernel, targets), estimatedSpillOf(worst));
  if (spills != nullptr)
    message += (llvm::all_of(targets,
                             [&](const Affected &each) {
                               return each.facts->target.sameCode(worst.target) &&
                                      each.amount == targets.front().amount &&
                                      each.facts->spillsInLoops() == worst.spillsInLoops();
                             })
                    ? ", "
                    : formatted("; on {0}, ", kernel.labelOf(worst))) +
               describeLoops(*spills, kernel.location);
  Finding finding = findingOn(kernel, targets, kernel.location, std::move(message));
  finding.weight = weightOf(targets);
  // The first target is the one that the notes are about.
  std::ranges::stable_partition(finding.targets,
                                [&](const Target &each) { return each == worst.target; });
  finding.notes.push_back(capNote(kernel, worst));
  if (spills != nullptr)
    llvm::append_range(finding.notes, whatIsSpilled(*spills));
  llvm::append_range(finding.notes, causeNotes(worst));
  if (worst.verdict() != nullptr)
    llvm::append_range(finding.notes, whereItSpills(worst));
  return {finding};
}

} // namespace cuspill
