#include "checks/Wording.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

std::string whereLive(const Cause &cause, const Estimate &estimate) {
  const bool loop = estimate.peakLoop.known() && !estimate.peakLoop.library;
  const Location &at = loop ? estimate.peakLoop : estimate.peak;
  if (!at.known())
    return "at once";
  return formatted("{0} {1}{2}", loop ? "across the loop at" : "at",
                   at.file == cause.location.file ? "line " : at.file + ":", at.line);
}

std::string describeArray(const Cause &cause, const Estimate &estimate) {
  const std::string where = whereLive(cause, estimate);
  if (cause.count < 2)
    return formatted("'{0}' is live {1}", cause.subject, where);
  return formatted("{0} elements of '{1}' are live {2}",
                   cause.count == cause.total
                       ? formatted("all {0}", cause.total)
                       : formatted("{0} of the {1}", cause.count, cause.total),
                   cause.subject, where);
}

std::vector<Note> indexNotes(const LocalVariable &variable) {
  constexpr size_t mostNotes = 3;
  std::vector<Note> notes{
      {"it is indexed here by a value known only at run time, and registers cannot be indexed",
       variable.forcedAt}};
  for (const Location &line : variable.indexedAt)
    if (notes.size() < mostNotes && !line.library && !line.sameLine(variable.forcedAt))
      notes.push_back({"and here", line});
  return notes;
}

} // namespace

std::string quotedName(const Kernel &kernel) { return "'" + shortened(kernel.id.name) + "'"; }

std::string quotedName(const LocalVariable &variable) {
  if (!variable.name.empty())
    return "'" + variable.name + "'";
  return variable.parameter == 0 ? "a local variable"
                                 : formatted("parameter {0}", variable.parameter);
}

std::string labelsOf(const Kernel &kernel, llvm::ArrayRef<Affected> targets) {
  Strings labels;
  for (const TargetFacts &facts : kernel.targets)
    if (llvm::any_of(targets, [&](const Affected &target) { return target.facts == &facts; }))
      labels.push_back(kernel.labelOf(facts));
  return listed(labels);
}

std::string amountsOn(const Kernel &kernel, llvm::ArrayRef<Affected> targets, StringRef unit) {
  Strings parts;
  while (!targets.empty()) {
    const unsigned amount = targets.front().amount;
    const auto equal = targets.take_while([&](const Affected &t) { return t.amount == amount; });
    parts.push_back(formatted("{0}{1} on {2}", amount, parts.empty() ? " " + unit.str() : "",
                              labelsOf(kernel, equal)));
    targets = targets.drop_front(equal.size());
  }
  return llvm::join(parts, ", ");
}

std::string hedged(const TargetFacts &facts, StringRef measured, StringRef estimated) {
  return facts.verdict() ? measured.str() : "is estimated to " + estimated.str();
}

std::string demandOf(const TargetFacts &facts) {
  const Estimate estimate = facts.estimate.value_or(Estimate{});
  return formatted("about {0} registers ({1} to {2})", estimate.demand, estimate.demandLow,
                   estimate.demandHigh);
}

std::string summaryOf(const ResourceUsage &figures) {
  return formatted(
      "{0} registers, {1} bytes spilled, {2} bytes of stack, {3} bytes of shared memory",
      figures.registers, figures.spillStoreBytes, figures.stackBytes, figures.sharedBytes);
}

std::string describeCause(const Cause &cause, const Estimate &estimate) {
  switch (cause.kind) {
  case CauseKind::LocalArray:
    return describeArray(cause, estimate);
  case CauseKind::UnrolledLoop:
    return formatted("unrolling this loop keeps {0} copies of a value live", cause.count);
  case CauseKind::OutOfLineCall:
    return formatted("the call to '{0}' is not inlined, so its values come on top of the caller's",
                     shortened(cause.subject));
  case CauseKind::PreciseMath:
    return formatted(cause.accidentalDouble ? "this {0} on floats is done in double precision"
                                            : "this precise {0} needs temporaries of its own",
                     cause.subject);
  case CauseKind::WideIndex:
    break;
  }
  if (cause.count == 0)
    return formatted("this {0} needs temporaries of its own", cause.subject);
  return formatted("{0} keeps {1} live", cause.subject.empty() ? "this" : "'" + cause.subject + "'",
                   cause.count == 1 ? "a 64-bit index or pointer"
                                    : formatted("{0} 64-bit indices or pointers", cause.count));
}

Note capNote(const Kernel &kernel, const TargetFacts &facts) {
  const unsigned cap = facts.cap.registers;
  const bool varies =
      llvm::any_of(kernel.targets, [&](auto &other) { return other.cap != facts.cap; });
  std::string origin;
  switch (facts.cap.origin) {
  case RegisterCap::Origin::LaunchBounds:
    origin = facts.bounds.spelling();
    break;
  case RegisterCap::Origin::MaxNReg:
    origin = formatted("__maxnreg__({0})", facts.bounds.maxRegisters);
    break;
  case RegisterCap::Origin::MaxRRegCount:
    origin = "-maxrregcount";
    break;
  case RegisterCap::Origin::Architecture:
    origin = "the architecture";
    break;
  }
  std::string message = formatted("{0} caps it at {1} registers{2}", origin, cap,
                                  varies ? " on " + kernel.labelOf(facts) : "");
  // Within one allocation step the difference is only rounding.
  const Measurement *measured = facts.verdict();
  const bool chosen =
      measured != nullptr && facts.spillBytes() > 0 && measured->registers + 8 <= cap;
  if (chosen)
    message +=
        formatted(", but ptxas chose to stop at {0} to fit more blocks", measured->registers);
  if (chosen && facts.bounds.minBlocks == 0)
    message += "; a minimum of 1 block in __launch_bounds__ lets it take more";
  const bool attribute = facts.bounds.location.known() &&
                         (facts.bounds.maxThreads != 0 || facts.bounds.maxRegisters != 0);
  return {message, attribute ? facts.bounds.location : kernel.location};
}

std::vector<Note> causeNotes(const TargetFacts &facts) {
  constexpr size_t mostNotes = 3;
  constexpr unsigned leastPercent = 12;
  std::vector<Note> notes;
  if (!facts.estimate)
    return notes;
  const Estimate &estimate = *facts.estimate;
  if (!estimateExplains(facts))
    return {{formatted("the values that are live in the source explain only an estimated {0} "
                       "registers, so the cause is not known",
                       estimate.demand),
             {}}};
  // Omit a loop that only fills an array, because the array's note already covers it.
  const auto array = heaviest(estimate, CauseKind::LocalArray);
  for (const Cause &cause : estimate.causes)
    if (notes.size() < mostNotes &&
        100 * cause.registers >= leastPercent * registersNeeded(facts) &&
        (cause.kind != CauseKind::UnrolledLoop || !array || array->registers != cause.registers))
      notes.push_back({formatted("{0} (an estimated {1})", describeCause(cause, estimate),
                                 counted(cause.registers, "register")),
                       cause.location});
  return notes;
}

std::vector<Note> reasonNotes(const LocalVariable &variable) {
  if (!variable.forcedAt.known())
    return {};
  switch (variable.reason) {
  case MemoryReason::RunTimeIndex:
    return indexNotes(variable);
  case MemoryReason::ChosenAtRunTime:
    return {{"it is reached here through a pointer that is chosen at run time; choose between "
             "values instead",
             variable.forcedAt}};
  case MemoryReason::PassedToCall:
    return {{formatted("its address is passed here to {0}, which is not inlined",
                       variable.callee.empty() ? "a function pointer"
                                               : "'" + shortened(variable.callee) + "'"),
             variable.forcedAt}};
  case MemoryReason::AddressEscapes:
    return {{"its address escapes here", variable.forcedAt}};
  case MemoryReason::None:
  case MemoryReason::Other:
    break;
  }
  return {};
}

} // namespace cuspill
