#include "checks/Wording.h"

#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

std::string whereLive(const Cause &cause, const PeakCauses &found) {
  const bool loop = cause.acrossLoop && found.peakLoop.known() && !found.peakLoop.library;
  const Location &at = loop ? found.peakLoop : found.peak;
  if (!at.known())
    return "at once";
  return formatted("{0} {1}", loop ? "across the loop at" : "at", lineName(at, cause.location));
}

std::string describeArray(const Cause &cause, const PeakCauses &found) {
  const std::string where = whereLive(cause, found);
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
  if (!variable.callee.empty())
    notes.front().message = formatted("this call of '{0}' indexes it by a value known only at run "
                                      "time, and registers cannot be indexed",
                                      shortened(variable.callee));
  for (const Location &line : variable.indexedAt)
    if (notes.size() < mostNotes && !line.library && !line.sameLine(variable.forcedAt))
      notes.push_back({"it is indexed at run time here too", line});
  return notes;
}

/// "__maxnreg__(40) caps it", at the place where that is written.
Note capOrigin(const Kernel &kernel, const TargetFacts &facts) {
  const RegisterCap cap = facts.bindingCap();
  const Location &attribute =
      facts.bounds.location.known() ? facts.bounds.location : kernel.location;
  const auto byAttribute = [&](const std::string &spelling) -> Note {
    if (kernel.origin.boundsArgument.known())
      return {formatted("this argument gives it {0}, which caps it", spelling),
              kernel.origin.boundsArgument};
    if (kernel.launcher.known())
      return {formatted("{0} on '{1}' caps it", spelling, unqualifiedName(kernel.id.name)),
              attribute};
    return {spelling + " caps it", attribute};
  };
  switch (cap.origin) {
  case RegisterCap::Origin::LaunchBounds:
    if (!kernel.variant.empty())
      return {"num_warps caps it", kernel.location};
    if (facts.measured && facts.measured->frameUnknown)
      return byAttribute(formatted("its launch bound of {0} threads", facts.bounds.maxThreads));
    return byAttribute(facts.bounds.spelling());
  case RegisterCap::Origin::MaxNReg:
    if (!kernel.variant.empty())
      return {"maxnreg caps it", kernel.location};
    return byAttribute(formatted("__maxnreg__({0})", facts.bounds.maxRegisters));
  case RegisterCap::Origin::MaxRRegCount:
    if (facts.measured && facts.measured->frameUnknown)
      return {"an attribute or a flag of its build caps it", kernel.location};
    return {"-maxrregcount caps it", kernel.location};
  case RegisterCap::Origin::PtxasBounds: {
    Strings options;
    if (cap.options.maxThreads != 0)
      options.push_back(formatted("-maxntid={0}", cap.options.maxThreads));
    if (cap.options.minBlocks != 0)
      options.push_back(formatted("-minnctapersm={0}", cap.options.minBlocks));
    return {formatted("-Xptxas {0} caps it", llvm::join(options, ",")), kernel.location};
  }
  case RegisterCap::Origin::SetMaxNReg:
    return {"setmaxnreg caps this branch", facts.tightestBudget()->location};
  case RegisterCap::Origin::LocalMaxNReg: {
    const CalleeSpill &callee =
        *std::ranges::find(facts.measured->calleeSpills, cap.registers, &CalleeSpill::ownCap);
    return {formatted("__local_maxnreg__({0}) caps its callee '{1}'", cap.registers,
                      shortened(callee.name)),
            callee.location};
  }
  case RegisterCap::Origin::Architecture:
    break;
  }
  return {"the architecture caps it", kernel.launcher.known() ? kernel.location : attribute};
}

} // namespace

std::string quotedName(const Kernel &kernel) { return "'" + kernel.id.shortLabel() + "'"; }

std::string quotedName(const LocalVariable &variable) {
  if (!variable.name.empty())
    return "'" + variable.name + "'";
  return variable.parameter == 0 ? "a local variable"
                                 : formatted("parameter {0}", variable.parameter);
}

std::string labelsOf(const Kernel &kernel, llvm::ArrayRef<Affected> targets) {
  const auto isAffected = [&](const TargetFacts &facts) {
    return llvm::any_of(targets, [&](const Affected &target) { return target.facts == &facts; });
  };
  Strings labels;
  for (const TargetFacts &facts : llvm::make_filter_range(kernel.targets, isAffected)) {
    // What holds with every toolkit needs no toolkit's name.
    const bool withAll = llvm::all_of(kernel.targets, [&](const TargetFacts &other) {
      return !other.target.sameCode(facts.target) || isAffected(other);
    });
    if (const std::string label = withAll ? facts.target.label() : kernel.labelOf(facts);
        !llvm::is_contained(labels, label))
      labels.push_back(label);
  }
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

std::string estimatedUseOf(const TargetFacts &facts) {
  const Estimate estimate = facts.estimate.value_or(Estimate{});
  return formatted("about {0} registers ({1} to {2})", estimate.registers, estimate.low,
                   estimate.high);
}

std::string summaryOf(const ResourceUsage &figures) {
  return formatted("{0} registers, {1}, {2} bytes of stack, {3} bytes of shared memory",
                   figures.registers,
                   figures.spillsUnknown ? "spills unknown"
                                         : formatted("{0} bytes spilled", figures.spillStoreBytes),
                   figures.stackBytes, figures.sharedBytes);
}

std::string describeCause(const Cause &cause, const PeakCauses &found) {
  switch (cause.kind) {
  case CauseKind::LocalArray:
    return describeArray(cause, found);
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

std::string registersOf(const Cause &cause, const PeakCauses &found) {
  return (found.evidence == Evidence::Measured ? "a measured " : "an estimated ") +
         counted(cause.registers, "register");
}

std::string causeWithShare(const Cause &cause, const PeakCauses &found) {
  return formatted("{0} ({1})", describeCause(cause, found), registersOf(cause, found));
}

std::string describeUnbounded(const UnboundedStack &stack) {
  if (stack.kind == UnboundedStack::Kind::Unexplained)
    return "the linker could not compute its size, as under recursion";
  if (stack.kind == UnboundedStack::Kind::Recursion)
    return formatted("'{0}' is recursive", shortened(stack.function));
  return stack.kind == UnboundedStack::Kind::Alloca
             ? "alloca takes a size that is known only at run time"
             : "a virtual call or a function pointer leads to an unknown function";
}

std::string lineName(const Location &line, const Location &reader) {
  if (line.file == reader.file)
    return formatted("line {0}", line.line);
  return formatted("{0}:{1}", line.file.starts_with('/') ? fileNameOf(line.file) : line.file,
                   line.line);
}

Note capNote(const Kernel &kernel, const TargetFacts &facts) {
  const RegisterCap cap = facts.bindingCap();
  const Measurement *measured = facts.verdict();
  const bool spills = measured != nullptr && facts.spillBytes() > 0;
  if (cap.origin != RegisterCap::Origin::SetMaxNReg && measured && !measured->budgets.empty()) {
    Strings counts;
    for (const RegisterBudget &budget : measured->budgets)
      counts.push_back(std::to_string(budget.registers));
    return {formatted("setmaxnreg caps its branches at {0} registers", listed(counts)),
            measured->budgets.front().location};
  }
  const bool varies =
      llvm::any_of(kernel.targets, [&](auto &other) { return other.bindingCap() != cap; });
  Note note = capOrigin(kernel, facts);
  note.message += formatted(" at {0} registers{1}", cap.registers,
                            varies ? " on " + kernel.labelOf(facts) : "");
  const MachineCode *code = facts.machineCode();
  if (!spills)
    return note;
  // Within one allocation step the difference is only rounding.
  if (cap == facts.cap && !cap.options.fastCompile && measured->registers + 8 <= cap.registers) {
    note.message +=
        formatted(", but ptxas chose to stop at {0} to fit more blocks", measured->registers);
    if (facts.bounds.minBlocks == 0 && !measured->frameUnknown && kernel.variant.empty())
      note.message += "; a minimum of 1 block in __launch_bounds__ lets it take more";
  } else if (code != nullptr && code->demand > cap.registers && !cap.options.fastCompile) {
    note.message += formatted("; it needs {0}", code->demand);
  } else if (code == nullptr && cap.origin == RegisterCap::Origin::SetMaxNReg) {
    note.message += "; it is estimated to be the branch that spills";
  }
  if (cap.options.fastCompile)
    note.message += ", but -Ofc makes ptxas keep more live than it needs; check a build without it";
  return note;
}

std::vector<Note> causeNotes(const TargetFacts &facts) {
  constexpr size_t mostNotes = 3;
  std::vector<Note> notes;
  const auto found = facts.peakCauses();
  if (!found)
    return notes;
  if (!causesExplain(facts))
    return {{formatted("the values that are live in the source explain only an estimated {0} "
                       "registers, so the cause is not known",
                       found->demand),
             {}}};
  // Omit a loop that only fills an array, because the array's note already covers it.
  const auto array = heaviest(*found, CauseKind::LocalArray);
  const auto fillsArray = [&](const Cause &cause) {
    return cause.kind == CauseKind::UnrolledLoop && array &&
           10 * cause.registers <= 11 * array->registers &&
           10 * cause.registers >= 9 * array->registers;
  };
  for (const Cause &cause : found->causes)
    if (notes.size() < mostNotes && isNoteworthy(cause, facts) && !fillsArray(cause))
      notes.push_back({causeWithShare(cause, *found), cause.location});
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
