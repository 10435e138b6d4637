#include "checks/Wording.h"
#include "gpu/Occupancy.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// A target's facts with the parts that a comparison needs at hand.
struct Compared {
  const TargetFacts &facts;
  const Measurement &now;
  const Comparison &comparison;
};

std::optional<Compared> comparedOn(const TargetFacts &facts) {
  if (facts.verdict() == nullptr || !facts.comparison || facts.comparison->setbacks.empty())
    return std::nullopt;
  return Compared{facts, *facts.verdict(), *facts.comparison};
}

bool failsGate(const Comparison &comparison) {
  return comparison.mismatch.empty() && llvm::any_of(comparison.setbacks, isCertain);
}

std::string describeSetback(Setback setback, const Compared &target, const TargetRecord &record) {
  const ResourceUsage &before = record.figures;
  const Measurement &now = target.now;
  const Occupancy was = target.comparison.occupancyBefore.value_or(Occupancy{});
  const Occupancy is = target.comparison.occupancyAfter.value_or(Occupancy{});
  std::string stack = formatted(
      "stack {0} → {1} bytes{2}", before.stackBytes + record.calleeStackBytes,
      now.stackBytes + now.calleeStackBytes,
      record.calleeStackBytes + now.calleeStackBytes == 0 ? "" : " with one frame of each callee");
  switch (setback) {
  case Setback::Spill:
    if (now.spillStoreBytes == before.spillStoreBytes)
      return formatted("spill loads {0} → {1} bytes", before.spillLoadBytes, now.spillLoadBytes);
    return formatted("spills {0} → {1} bytes", before.spillStoreBytes, now.spillStoreBytes);
  case Setback::Stack:
    return stack;
  case Setback::RuntimeFrame:
    return stack + ", all of the growth for printf, math or calls";
  case Setback::Occupancy:
  case Setback::PossibleOccupancy:
    return formatted("occupancy {0}% → {1}% ({2} → {3} blocks of {4} threads{5})", was.percent,
                     is.percent, was.blocks, is.blocks, is.threads,
                     setback == Setback::Occupancy ? ""
                                                   : ", unless dynamic shared memory is the limit");
  case Setback::LargestBlock:
    break;
  }
  return formatted("largest block that can start {0} → {1} threads",
                   largestBlock(target.facts, before), largestBlock(target.facts, now));
}

std::string describeChange(const Compared &target, const TargetRecord &record) {
  Strings parts;
  for (const Setback setback : target.comparison.setbacks)
    parts.push_back(describeSetback(setback, target, record));
  if (record.figures.registers != target.now.registers)
    parts.push_back(
        formatted("registers {0} → {1}", record.figures.registers, target.now.registers));
  if (record.figures.sharedBytes != target.now.sharedBytes)
    parts.push_back(formatted("shared memory {0} → {1} bytes", record.figures.sharedBytes,
                              target.now.sharedBytes));
  return llvm::join(parts, ", ");
}

/// What is new in the attribution.
std::vector<Note> reasons(const Kernel &kernel, const Compared &target,
                          const TargetRecord &record) {
  constexpr size_t mostCauses = 3;
  std::vector<Note> notes;
  if (target.facts.cap.registers < record.cap) {
    notes.push_back(capNote(kernel, target.facts));
    notes.back().message += formatted("; the cap was {0}", record.cap);
  }
  for (const LocalVariable &variable : target.comparison.newInMemory) {
    notes.push_back(
        {formatted("{0} is new in local memory: {1} bytes", quotedName(variable), variable.bytes),
         variable.location});
    llvm::append_range(notes, reasonNotes(variable));
  }
  for (const Cause &cause : llvm::ArrayRef(target.comparison.grownCauses).take_front(mostCauses))
    notes.push_back({formatted("new or heavier: {0} (an estimated {1})",
                               describeCause(cause, target.facts.estimate.value_or(Estimate{})),
                               counted(cause.registers, "register")),
                     cause.location});
  return notes;
}

/// An edited line that is also a reason, else the kernel's first edited line, else the kernel.
Location placeOf(const Kernel &kernel, const Comparison &comparison, llvm::ArrayRef<Note> reasons) {
  for (const Note &reason : reasons)
    for (const Location &changed : comparison.changedLines)
      if (changed.sameLine(reason.location))
        return reason.location;
  return comparison.changedLines.empty() ? kernel.location : comparison.changedLines.front();
}

Finding worseThanRecord(const Kernel &kernel, llvm::ArrayRef<Affected> targets,
                        const Compared &worst, const TargetRecord &record) {
  const Comparison &comparison = worst.comparison;
  const bool blamed = comparison.mismatch.empty();
  const std::vector<Note> why = blamed ? reasons(kernel, worst, record) : std::vector<Note>();
  Finding finding =
      findingOn(kernel, targets, placeOf(kernel, comparison, why),
                formatted("{0} is worse than its baseline on {1}: {2}{3}", quotedName(kernel),
                          kernel.labelOf(worst.facts), describeChange(worst, record),
                          blamed ? "" : "; but " + comparison.mismatch));
  for (const Affected &target : targets.drop_front())
    if (const auto other = comparedOn(*target.facts); other && other->comparison.before)
      finding.notes.push_back({formatted("on {0}: {1}", kernel.labelOf(other->facts),
                                         describeChange(*other, *other->comparison.before)),
                               finding.location});
  if (!comparison.formerName.empty())
    finding.notes.push_back(
        {formatted("in the baseline it is '{0}'", shortened(comparison.formerName)),
         kernel.location});
  llvm::append_range(finding.notes, why);
  if (!finding.location.sameLine(kernel.location))
    finding.notes.push_back({quotedName(kernel) + " is defined here", kernel.location});
  return finding;
}

Findings againstBaseline(const Kernel &kernel) {
  constexpr unsigned gateWeight = 1 << 24;
  auto targets = affectedTargets(kernel, [](const TargetFacts &facts) -> unsigned {
    const auto target = comparedOn(facts);
    if (!target)
      return 0;
    const ResourceUsage before = target->comparison.before.value_or(TargetRecord{}).figures;
    const int growth = target->now.spillStoreBytes - before.spillStoreBytes +
                       static_cast<int>(target->now.stackBytes - before.stackBytes);
    return (failsGate(target->comparison) ? gateWeight : 0) + std::max(growth, 1);
  });
  const auto worst = targets.empty() ? std::nullopt : comparedOn(*targets.front().facts);
  if (!worst)
    return {};
  Finding finding;
  if (const auto &record = worst->comparison.before) {
    finding = worseThanRecord(kernel, targets, *worst, *record);
  } else {
    targets = affectedTargets(
        kernel, [](auto &facts) { return comparedOn(facts) ? facts.spillBytes() : 0; });
    finding = findingOn(kernel, targets, kernel.location,
                        formatted("the new kernel {0} spills {1}", quotedName(kernel),
                                  amountsOn(kernel, targets, "bytes per thread")));
  }
  if (!failsGate(worst->comparison))
    finding.level = Level::Warning;
  return {finding};
}

Strings overruns(const Kernel &kernel, const TargetFacts &facts, const Budget &budget) {
  Strings found;
  const Measurement *measured = facts.verdict();
  if (measured == nullptr)
    return found;
  const auto atMost = [&](std::optional<unsigned> limit, unsigned used, StringRef unit) {
    if (limit && used > *limit)
      found.push_back(formatted("{0} {1} where {2} are allowed", used, unit, *limit));
  };
  atMost(budget.registers, measured->registers, "registers");
  atMost(budget.spillBytes, facts.spillBytes(), "bytes spilled");
  atMost(budget.stackBytes, measured->stackBytes, "bytes of stack");
  atMost(budget.sharedBytes, measured->sharedBytes, "bytes of shared memory");
  if (const auto occupancy = lowestOccupancy(kernel, facts);
      occupancy && budget.occupancy && occupancy->percent < *budget.occupancy)
    found.push_back(formatted("{0}% occupancy at {1} threads where {2}% is required",
                              occupancy->percent, occupancy->threads, *budget.occupancy));
  return found;
}

Findings againstBudget(const Kernel &kernel, const Budget &budget) {
  const auto targets = affectedTargets(kernel, [&](const TargetFacts &facts) {
    return overruns(kernel, facts, budget).empty()
               ? 0
               : facts.verdict()->registers + facts.spillBytes();
  });
  if (targets.empty())
    return {};
  const TargetFacts &worst = *targets.front().facts;
  Finding finding =
      findingOn(kernel, targets, kernel.location,
                formatted("{0} is over its budget on {1}: {2}", quotedName(kernel),
                          kernel.labelOf(worst), listed(overruns(kernel, worst, budget))));
  finding.topic = "budget";
  for (const Affected &target : llvm::drop_begin(targets))
    finding.notes.push_back({formatted("on {0}: {1}", kernel.labelOf(*target.facts),
                                       listed(overruns(kernel, *target.facts, budget))),
                             kernel.location});
  llvm::append_range(finding.notes, causeNotes(worst));
  return {finding};
}

} // namespace

Findings checkRegression(const Kernel &kernel, const Policy &policy) {
  Findings findings = againstBaseline(kernel);
  llvm::append_range(findings, againstBudget(kernel, policy.budget));
  return findings;
}

} // namespace cuspill
