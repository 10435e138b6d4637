#include "checks/SpillWording.h"
#include "checks/WarningWording.h"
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

std::optional<Compared> comparedOn(const Kernel &kernel, const TargetFacts &facts,
                                   const Diff &diff) {
  const Comparison *comparison = diff.find(kernel.id, facts.target);
  if (facts.verdict() == nullptr || comparison == nullptr || comparison->regressions.empty())
    return std::nullopt;
  return Compared{facts, *facts.verdict(), *comparison};
}

bool failsGate(const Comparison &comparison) {
  return !comparison.excused && comparison.hasCertainRegression();
}

std::string describeRegression(RegressionKind kind, const Compared &target,
                               const TargetRecord &record) {
  const ResourceUsage &before = record.figures;
  const Measurement &now = target.now;
  const Occupancy was = target.comparison.occupancyBefore.value_or(Occupancy{});
  const Occupancy is = target.comparison.occupancyAfter.value_or(Occupancy{});
  std::string stack = formatted(
      "stack {0} → {1} bytes{2}", before.stackBytes + record.calleeStackBytes,
      now.stackBytes + now.calleeStackBytes,
      record.calleeStackBytes + now.calleeStackBytes == 0 ? "" : " with one frame of each callee");
  switch (kind) {
  case RegressionKind::Spill:
    if (target.facts.spillBytes() <= record.spillBytes())
      return formatted(
          "spill loads {0} → {1} bytes{2}", before.spillLoadBytes, now.spillLoadBytes,
          now.spillStoreBytes == before.spillStoreBytes
              ? ""
              : formatted(" (stores {0} → {1})", before.spillStoreBytes, now.spillStoreBytes));
    return formatted("spills {0} → {1} bytes", record.spillBytes(), target.facts.spillBytes());
  case RegressionKind::Stack:
    return stack;
  case RegressionKind::NewInMemory:
    return formatted("{0} in local memory, with {1}",
                     counted(target.comparison.newInMemory.size(), "new variable"), stack);
  case RegressionKind::SpillInLoop:
    return formatted("spill accesses in loops {0} → {1}", record.spillsInLoops.value_or(0),
                     target.facts.spillsInLoops().value_or(0));
  case RegressionKind::NewWarning:
    return counted(target.comparison.newWarnings.size(), "new compiler warning");
  case RegressionKind::RuntimeFrame:
    return stack + ", all of the growth for printf, math or calls";
  case RegressionKind::Occupancy:
  case RegressionKind::PossibleOccupancy:
    return formatted("occupancy {0} → {1} ({2} → {3} blocks of {4} threads{5})", was.spelling(),
                     is.spelling(), was.blocks, is.blocks, is.threads,
                     is.upperBound ? ", unless dynamic shared memory is the limit" : "");
  case RegressionKind::LargestBlock:
    break;
  }
  return formatted("largest block that can start {0} → {1} threads",
                   largestBlock(target.facts, before), largestBlock(target.facts, now));
}

/// What the same change has improved.
Strings gainsOf(const Compared &target, const TargetRecord &record) {
  const Comparison &comparison = target.comparison;
  const auto isWorse = [&](RegressionKind kind) {
    return llvm::is_contained(comparison.regressions, kind);
  };
  Strings gains;
  const auto note = [&](StringRef what, unsigned was, unsigned is, StringRef unit) {
    if (is < was)
      gains.push_back(formatted("{0} {1} → {2}{3}", what, was, is, unit));
  };
  if (!isWorse(RegressionKind::Spill) && !target.now.spillsUnknown && !record.figures.spillsUnknown)
    note("spills", record.spillBytes(), target.facts.spillBytes(), " bytes");
  if (const auto inLoops = target.facts.spillsInLoops(); inLoops && target.facts.spillBytes() > 0)
    note("spill accesses in loops", record.spillsInLoops.value_or(0), *inLoops, "");
  if (!isWorse(RegressionKind::NewInMemory) && !isWorse(RegressionKind::Stack))
    note("stack", record.figures.stackBytes, target.now.stackBytes, " bytes");
  if (const auto &was = comparison.occupancyBefore, &is = comparison.occupancyAfter;
      was && is && is->percent > was->percent)
    gains.push_back(formatted("occupancy {0} → {1}", was->spelling(), is->spelling()));
  return gains;
}

std::string describeChange(const Compared &target, const TargetRecord &record) {
  Strings parts;
  for (const RegressionKind kind : target.comparison.regressions)
    parts.push_back(describeRegression(kind, target, record));
  if (record.figures.registers != target.now.registers)
    parts.push_back(
        formatted("registers {0} → {1}", record.figures.registers, target.now.registers));
  if (record.figures.sharedBytes != target.now.sharedBytes)
    parts.push_back(formatted("shared memory {0} → {1} bytes", record.figures.sharedBytes,
                              target.now.sharedBytes));
  const Strings gains = gainsOf(target, record);
  return llvm::join(parts, ", ") + (gains.empty() ? "" : "; better: " + llvm::join(gains, ", "));
}

/// The printf whose arguments have made the runtime frame grow. Several share their slot, so an
/// edited one is preferred.
std::optional<Note> newPrintf(const Compared &target, const TargetRecord &record) {
  const auto slot =
      std::ranges::find(target.now.frame, FrameSlot::Kind::PrintfArguments, &FrameSlot::kind);
  if (slot == target.now.frame.end() || slot->bytes <= record.runtimeFrameBytes ||
      !slot->forcedAt.known())
    return std::nullopt;
  const auto edited =
      std::ranges::find_first_of(slot->uses, target.comparison.changedLines, &Location::sameLine);
  return Note{formatted("this printf is new or has more arguments: they take {0} bytes of stack, "
                        "and its call takes registers",
                        slot->bytes),
              edited == slot->uses.end() ? slot->forcedAt : *edited};
}

/// The reasons that are certain enough to say where the regression is, whatever was edited.
std::vector<Note> culprits(const Kernel &kernel, const Compared &target,
                           const TargetRecord &record) {
  std::vector<Note> notes;
  for (const CompilerWarning &warning : target.comparison.newWarnings)
    notes.push_back({describeWarning(warning, kernel), warning.location});
  if (auto note = newPrintf(target, record))
    notes.push_back(std::move(*note));
  return notes;
}

/// Growth is judged on estimates, but the measured figures are shown where there are any.
std::string describeGrown(const Cause &cause, const TargetFacts &facts) {
  const PeakCauses found = facts.peakCauses().value_or(PeakCauses());
  for (const Cause &same : found.causes)
    if (same.kind == cause.kind && same.location.sameLine(cause.location))
      return causeWithShare(same, found);
  return causeWithShare(cause, facts.estimate.value_or(Estimate{}));
}

/// Notes on the causes and variables in memory that are new or have grown since the record.
std::vector<Note> reasons(const Kernel &kernel, const Compared &target,
                          const TargetRecord &record) {
  constexpr size_t mostCauses = 3;
  std::vector<Note> notes = culprits(kernel, target, record);
  if (const Spills *spills = target.facts.spills();
      spills != nullptr && !spills->values.empty() &&
      llvm::any_of(target.comparison.regressions, [](RegressionKind kind) {
        return kind == RegressionKind::Spill || kind == RegressionKind::SpillInLoop;
      })) {
    const SpilledValue &worst = spills->values.front();
    if (worst.location.known())
      notes.push_back({describeSpilled(worst, worst.location), worst.location});
  }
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
    notes.push_back({"new or heavier: " + describeGrown(cause, target.facts), cause.location});
  return notes;
}

/// The line that gives it other template arguments, else a callable's own line. Otherwise an edited
/// line that is also a reason, else a culprit, else the kernel's first edited line, else an edited
/// definition, else the kernel.
Location placeOf(const Kernel &kernel, const Comparison &comparison, llvm::ArrayRef<Note> reasons,
                 llvm::ArrayRef<Note> culprits) {
  if (comparison.newArguments.known() && !comparison.newArguments.library)
    return comparison.newArguments;
  if (kernel.launcher.known())
    return kernel.location;
  for (const Note &reason : reasons)
    for (const Location &changed : comparison.changedLines)
      if (changed.sameLine(reason.location))
        return reason.location;
  for (const Note &culprit : culprits)
    if (culprit.location.known() && !culprit.location.library)
      return culprit.location;
  // Other template arguments on an unchanged line come from a definition.
  if (!comparison.editedNames.empty() &&
      (comparison.changedLines.empty() || !comparison.formerLabel.empty()))
    return comparison.editedNames.front().location;
  return comparison.changedLines.empty() ? kernel.location : comparison.changedLines.front();
}

Finding worseThanRecord(const Kernel &kernel, llvm::ArrayRef<Affected> targets,
                        const Compared &worst, const TargetRecord &record, const Diff &diff) {
  const Comparison &comparison = worst.comparison;
  const bool blamed = comparison.mismatch.empty();
  const std::vector<Note> why = blamed ? reasons(kernel, worst, record) : std::vector<Note>();
  Finding finding =
      findingOn(kernel, targets,
                placeOf(kernel, comparison, why,
                        blamed ? culprits(kernel, worst, record) : std::vector<Note>()),
                formatted("{0} is worse than its baseline on {1}: {2}{3}", quotedName(kernel),
                          kernel.labelOf(worst.facts), describeChange(worst, record),
                          blamed ? "" : "; but " + comparison.mismatch));
  for (const Affected &target : targets.drop_front())
    if (const auto other = comparedOn(kernel, *target.facts, diff);
        other && other->comparison.before)
      finding.notes.push_back({formatted("on {0}: {1}", kernel.labelOf(other->facts),
                                         describeChange(*other, *other->comparison.before)),
                               finding.location});
  if (!comparison.formerLabel.empty())
    finding.notes.push_back(
        {formatted("in the baseline it is '{0}'", comparison.formerLabel), kernel.location});
  constexpr size_t mostNames = 3;
  for (const auto &[name, location] : llvm::ArrayRef(comparison.editedNames).take_front(mostNames))
    finding.notes.push_back({formatted("it uses '{0}', which was edited here", name), location});

  llvm::append_range(finding.notes, why);
  if (!finding.location.sameLine(kernel.location))
    finding.notes.push_back({quotedName(kernel) + " is defined here", kernel.location});
  else if (!comparison.changedLines.empty() &&
           llvm::none_of(comparison.changedLines,
                         [&](const Location &line) { return line.sameLine(kernel.location); }))
    finding.notes.push_back({"its code has changed here", comparison.changedLines.front()});
  return finding;
}

} // namespace

Findings checkRegression(const Kernel &kernel, const Diff &diff) {
  constexpr unsigned gateWeight = 1 << 24;
  auto targets = affectedTargets(kernel, [&](const TargetFacts &facts) -> unsigned {
    const auto target = comparedOn(kernel, facts, diff);
    if (!target)
      return 0;
    const ResourceUsage before = target->comparison.before.value_or(TargetRecord{}).figures;
    const int growth = target->now.spillStoreBytes - before.spillStoreBytes +
                       static_cast<int>(target->now.stackBytes - before.stackBytes);
    return (failsGate(target->comparison) ? gateWeight : 0) + std::max(growth, 1);
  });
  const auto worst =
      targets.empty() ? std::nullopt : comparedOn(kernel, *targets.front().facts, diff);
  if (!worst)
    return {};
  Finding finding;
  if (const auto &record = worst->comparison.before) {
    finding = worseThanRecord(kernel, targets, *worst, *record, diff);
  } else if (!llvm::is_contained(worst->comparison.regressions, RegressionKind::Spill)) {
    const CompilerWarning &warning = worst->comparison.newWarnings.front();
    finding = findingOn(kernel, targets, kernel.location,
                        formatted("the new kernel {0} has a compiler warning on {1}",
                                  quotedName(kernel), labelsOf(kernel, targets)));
    finding.notes.push_back({describeWarning(warning, kernel), warning.location});
  } else {
    targets = affectedTargets(kernel, [&](auto &facts) {
      return comparedOn(kernel, facts, diff) ? facts.spillBytes() : 0;
    });
    finding = findingOn(kernel, targets, kernel.location,
                        formatted("the new kernel {0} spills {1}", quotedName(kernel),
                                  amountsOn(kernel, targets, "bytes per thread")));
  }
  if (!failsGate(worst->comparison))
    finding.level = Level::Warning;
  return {finding};
}

} // namespace cuspill
