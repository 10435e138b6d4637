#include "report/EditorText.h"

#include "checks/SpillWording.h"
#include "checks/WarningWording.h"
#include "gpu/Occupancy.h"
#include "model/Cost.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

namespace {

std::string spillLabelOf(const TargetFacts &facts) {
  if (facts.measured->spillsUnknown)
    return "spills unknown";
  return facts.spillBytes() == 0 ? "no spill" : formatted("spills {0} bytes", facts.spillBytes());
}

std::string occupancyText(const Kernel &kernel, const TargetFacts &facts,
                          const ResourceUsage &figures) {
  TargetFacts supposed{
      .target = facts.target, .measured = Measurement{figures}, .bounds = facts.bounds};
  // An estimate does not tell whether the kernel has dynamic shared memory.
  supposed.measured->dynamicShared =
      facts.measured ? facts.measured->dynamicShared : !kernel.launches.empty();
  const auto occupancy = lowestOccupancy(kernel, supposed);
  if (!occupancy)
    return formatted("blocks up to {0}", largestBlock(facts, figures));
  if (occupancy->blocks == 0)
    return formatted("cannot start {0} threads", occupancy->threads);
  return formatted("{0} occupancy at {1} threads", occupancy->spelling(), occupancy->threads);
}

std::string figuresText(const Kernel &kernel, const TargetFacts &facts) {
  Strings parts;
  if (const Measurement *measured = facts.verdict()) {
    parts = {counted(measured->registers, "register"), spillLabelOf(facts)};
    if (const Spills *spills = facts.spills())
      parts.back() += spills->inLoops > 0 ? " in a loop" : " outside loops";
    if (!measured->unbounded.empty())
      parts.emplace_back("unbounded stack");
    else if (measured->stackBytes != 0)
      parts.push_back(formatted("{0} bytes of stack", measured->stackBytes));
    parts.push_back(occupancyText(kernel, facts, *measured));
    if (measured->stage != Stage::Final)
      parts.push_back(nameOf(measured->stage).str());
  } else if (const auto &estimate = facts.estimate) {
    parts = {formatted("estimated {0} registers ({1} to {2})", estimate->registers, estimate->low,
                       estimate->high),
             estimate->spill ? "spill likely" : "spill unlikely"};
    if (estimate->method == EstimateMethod::Model)
      parts.front().insert(0, "roughly ");
    else if (estimate->spill)
      parts.back() += formatted(" (about {0} bytes)", estimate->spillBytes);
    if (estimate->stackBytes != 0)
      parts.push_back(formatted("{0} bytes of stack", estimate->stackBytes));
    parts.push_back(occupancyText(kernel, facts, {.registers = estimate->registers}));
  } else {
    parts = {"only debug figures"};
  }
  return kernel.labelOf(facts) + ": " + llvm::join(parts, ", ");
}

std::string placeIn(const Location &location, const std::string &file) {
  return formatted("{0}{1}", location.file == file ? "line " : fileNameOf(location.file) + ":",
                   location.line);
}

std::string memoryText(const LocalVariable &variable, const TargetFacts &facts) {
  return formatted("{0} {1} in local memory ({2} bytes)", quotedName(variable),
                   hedged(facts, "lives", "live"), variable.bytes);
}

} // namespace

std::map<Location, std::vector<const Kernel *>> definitionsIn(const Report &report,
                                                              const std::string &file) {
  std::map<Location, std::vector<const Kernel *>> definitions;
  for (const Kernel &kernel : report.kernels)
    if (kernel.location.file == file)
      definitions[kernel.location].push_back(&kernel);
  for (auto &[location, kernels] : definitions)
    std::ranges::stable_sort(kernels, std::greater(),
                             [](const Kernel *kernel) { return costOf(*kernel); });
  return definitions;
}

Strings kernelLabels(llvm::ArrayRef<const Kernel *> kernels) {
  const Kernel &worst = *kernels.front();
  Strings labels;
  if (kernels.size() > 1)
    labels.push_back(formatted("worst of {0}: {1}", kernels.size(), worst.id.shortLabel()));
  else if (worst.launcher.known())
    labels.push_back(worst.id.shortLabel());
  for (const TargetFacts &facts : worst.targets)
    labels.push_back(figuresText(worst, facts));
  return labels;
}

Strings kernelHover(llvm::ArrayRef<const Kernel *> kernels, const std::string &file) {
  constexpr size_t mostCauses = 6;
  const Kernel &kernel = *kernels.front();
  const TargetFacts &worst = worstTarget(kernel);
  Strings lines = kernelLabels(kernels);
  lines.push_back(formatted("\nOn {0}:", kernel.labelOf(worst)));
  lines.push_back("  " + capNote(kernel, worst).message);
  if (const Spills *spills = worst.spills()) {
    lines.push_back("  its spill has " + describeLoops(*spills, {.file = file}));
    for (const SpilledValue &value : llvm::ArrayRef(spills->values).take_front(mostCauses))
      if (value.location.known())
        lines.push_back(formatted("  {0}: {1}", placeIn(value.location, file),
                                  describeSpilled(value, {.file = file})));
  }
  if (worst.verdict() != nullptr)
    for (const CompilerWarning &warning : worst.measured->warnings)
      lines.push_back("  " + describeWarning(warning, kernel));
  for (const LocalVariable &variable : worst.inMemory) {
    lines.push_back(
        formatted("  {0}: {1}", placeIn(variable.location, file), memoryText(variable, worst)));
    for (const Note &note : llvm::ArrayRef(reasonNotes(variable)).take_front(1))
      lines.push_back(formatted("    {0}: {1}", placeIn(note.location, file), note.message));
  }
  if (const auto found = worst.peakCauses())
    for (const Cause &cause : llvm::ArrayRef(found->causes).take_front(mostCauses))
      lines.push_back(
          formatted("  {0}: {1}", placeIn(cause.location, file), causeWithShare(cause, *found)));
  if (kernel.id.source != file)
    lines.push_back(formatted("\nAs {0} compiles it.", kernel.id.source));
  return lines;
}

namespace {

/// Calls `consider` with the weight and the description of each thing at the place.
void forEachCauseAt(const TargetFacts &facts, llvm::function_ref<bool(const Location &)> isHere,
                    llvm::function_ref<void(unsigned, const std::string &)> consider) {
  for (const LocalVariable &variable : facts.inMemory)
    if (isHere(variable.location))
      consider(maxThreadRegisters + variable.bytes, memoryText(variable, facts));
  if (const Spills *spills = facts.spills())
    for (const SpilledValue &value : spills->values)
      if (isHere(value.location))
        consider(maxThreadRegisters + value.bytes, describeSpilled(value, value.location));
  if (const auto found = facts.peakCauses())
    for (const Cause &cause : found->causes)
      if (isHere(cause.location))
        consider(cause.registers, causeWithShare(cause, *found));
}

} // namespace

Strings causeHover(const Report &report, llvm::function_ref<bool(const Location &)> isHere) {
  std::pair<unsigned, std::string> heaviest;
  for (const Kernel &kernel : report.kernels)
    for (const TargetFacts &facts : kernel.targets)
      forEachCauseAt(facts, isHere, [&](unsigned weight, const std::string &text) {
        if (weight > heaviest.first)
          heaviest = {weight, formatted("In {0} on {1}: {2}", quotedName(kernel),
                                        kernel.labelOf(facts), text)};
      });
  return heaviest.first == 0 ? Strings() : Strings{heaviest.second};
}

} // namespace cuspill
