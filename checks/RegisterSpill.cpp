#include "checks/Wording.h"

namespace cuspill {
namespace {

constexpr size_t mostCallees = 3;
constexpr size_t mostLines = 2;

std::vector<Note> whereItSpills(const Measurement &measured) {
  std::vector<Note> notes;
  for (const CalleeSpill &callee : llvm::ArrayRef(measured.calleeSpills).take_front(mostCallees))
    notes.push_back({formatted("{0} bytes are spilled in its callee '{1}'", callee.storeBytes,
                               shortened(callee.name)),
                     callee.location});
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

} // namespace

Findings checkRegisterSpill(const Kernel &kernel, const Policy &policy) {
  const auto targets =
      affectedTargets(kernel, [&](const TargetFacts &facts) { return spillOn(facts, policy); });
  if (targets.empty())
    return {};
  const TargetFacts &worst = *targets.front().facts;
  const Measurement *measured = worst.verdict();
  Finding finding = findingOn(
      kernel, targets, kernel.location,
      measured ? formatted("{0} spills {1}", quotedName(kernel),
                           amountsOn(kernel, targets, "bytes per thread"))
               : formatted("{0} is likely to spill on {1}: it is estimated to need {2}",
                           quotedName(kernel), labelsOf(kernel, targets), demandOf(worst)));
  finding.notes.push_back(capNote(kernel, worst));
  llvm::append_range(finding.notes, causeNotes(worst));
  if (measured != nullptr)
    llvm::append_range(finding.notes, whereItSpills(*measured));
  return {finding};
}

} // namespace cuspill
