#include "report/HtmlDetails.h"

#include "checks/SpillWording.h"
#include "gpu/Occupancy.h"

#include "report/Excerpt.h"
#include "report/SassListing.h"

namespace cuspill {
namespace {

using llvm::json::Array;
using llvm::json::Object;

/// Why a figure is what it is, where no finding says so.
Strings reasonsOf(const TargetFacts &facts, const Comparison *comparison, bool hasBaseline) {
  Strings reasons;
  const auto add = [&](bool holds, StringRef text) {
    if (holds)
      reasons.push_back(printable(text));
  };
  if (!facts.measured)
    return {"ptxas has not measured this kernel, so its figures are estimates."};
  const Measurement &measured = *facts.measured;
  add(facts.verdict() == nullptr,
      "This is a debug build. Its figures say nothing of an optimised one.");
  add(measured.stage != Stage::Final,
      formatted("These figures are of the stage '{0}'; the device link may change them.",
                nameOf(measured.stage)));
  add(measured.spillsUnknown, "The binary does not record whether this kernel spills.");
  add(facts.runtimeFrameBytes() > 0,
      formatted("{0} bytes of the stack are a runtime frame: printf's arguments, a slow path of a "
                "math function, or a call.",
                facts.runtimeFrameBytes()));
  add(facts.abiSaveBytes() > 0,
      formatted("ptxas counts {0} more bytes as spills, which only save registers around calls.",
                facts.abiSaveBytes()));
  add(!measured.unbounded.empty(),
      "The stack has no bound, so its figure is only the least that it takes.");
  add(facts.spillBytes() > 0 && facts.spills() == nullptr,
      "The machine code was not traced, so it is not known whether the spill is in a loop. "
      "'cuspill explain' says more.");
  add(hasBaseline && comparison == nullptr,
      "It was not compared with the baseline on this target.");
  if (comparison != nullptr) {
    add(!comparison->formerLabel.empty(),
        formatted("It is compared with '{0}'.", comparison->formerLabel));
    add(!comparison->mismatch.empty(),
        formatted("The baseline was built differently: {0}.", comparison->mismatch));
  }
  return reasons;
}

} // namespace

HtmlDetails::HtmlDetails(const Report &report, ShownSources &sources)
    : report(report), sources(sources), listed(withRoomForListings(report.kernels)) {}

size_t HtmlDetails::curveOf(const TargetFacts &facts, const KernelLaunch &launch) {
  ResourceUsage figures = facts.measured ? ResourceUsage(*facts.measured) : ResourceUsage();
  Array blocks;
  Array percent;
  for (unsigned most = registerStep; most < maxThreadRegisters + registerStep;
       most += registerStep) {
    figures.registers = std::min(most, maxThreadRegisters);
    const Occupancy occupancy = occupancyOf(facts, figures, launch);
    blocks.push_back(occupancy.blocks);
    percent.push_back(occupancy.percent);
  }
  figures.registers = registerStep;
  const bool sharedLimits = occupancyOf(facts, figures, launch).blocks <
                            occupancyOf(architectureOf(facts.target.arch),
                                        {.registers = registerStep}, {.threads = launch.threads})
                                .blocks;
  return curves.numberOf(Object{
      {"threads", launch.threads},
      {"sharedUnknown", !facts.measured || (launch.sharedUnknown && facts.measured->dynamicShared)},
      {"sharedLimits", sharedLimits},
      {"blocks", std::move(blocks)},
      {"percent", std::move(percent)}});
}

/// Without a known launch the reader picks one of the usual block sizes.
Array HtmlDetails::curvesOf(const Kernel &kernel, const TargetFacts &facts) {
  std::vector<KernelLaunch> launches = knownLaunches(kernel, facts);
  if (launches.empty())
    for (const unsigned threads : {64U, 128U, 256U, 512U, 1024U})
      launches.push_back({.threads = threads, .sharedUnknown = true});
  std::ranges::stable_sort(launches, {}, &KernelLaunch::threads);
  std::vector<size_t> numbers;
  for (const KernelLaunch &launch : launches)
    if (const size_t number = curveOf(facts, launch); !llvm::is_contained(numbers, number))
      numbers.push_back(number);
  return Array(numbers);
}

void HtmlDetails::addEdits(const Comparison &comparison, Object &entry) {
  std::vector<Location> lines = comparison.changedLines;
  for (const EditedName &edited : comparison.editedNames)
    lines.push_back(edited.location);
  llvm::append_range(lines, comparison.otherEdits);
  entry["editsAreOwn"] = comparison.otherEdits.empty();
  Array edits;
  for (const Hunk &hunk : report.baseline->hunks) {
    if (llvm::none_of(lines, [&](const Location &line) {
          return line.file == hunk.file && line.line >= hunk.line &&
                 line.line < hunk.line + std::max(hunk.count, 1U);
        }))
      continue;
    sources.show({hunk.file, hunk.line}, hunk.count);
    Array removed;
    for (const std::string &line : hunk.removed)
      removed.push_back(shownLine(line));
    edits.push_back(Object{{"at", sources.place({hunk.file, std::max(hunk.line, 1U)})},
                           {"count", hunk.count},
                           {"removed", std::move(removed)}});
  }
  entry["edits"] = std::move(edits);
}

void HtmlDetails::addMachineCode(const Kernel &kernel, const TargetFacts &facts, Object &entry) {
  const MachineCode &code = *facts.machineCode();
  Array pressure;
  for (const LiveOnLine &line : code.lines)
    if (line.location.known() && !line.location.library)
      pressure.push_back(
          Array{sources.place(line.location), line.registers, line.slots, line.loopDepth});
  entry["pressure"] = std::move(pressure);
  entry["demand"] = code.demand;
  if (const Spills *spills = facts.spills()) {
    Array values;
    for (const SpilledValue &value : spills->values)
      values.push_back(Object{{"text", printable(describeValue(value))},
                              {"bytes", value.bytes},
                              {"at", sources.place(value.location)},
                              {"traffic", printable(describeTraffic(value, kernel.location))}});
    Array loops;
    for (const SpillingLoop &loop : spills->loops)
      loops.push_back(Object{{"at", sources.place(loop.location)},
                             {"depth", loop.depth},
                             {"accesses", loop.instructions}});
    entry["spills"] = Object{{"accesses", spills->instructions},
                             {"values", std::move(values)},
                             {"loops", std::move(loops)}};
  }
  if (!listed.contains(&facts))
    return;
  Array listing;
  Location last;
  for (const ListedInstruction &each : code.listing) {
    const bool startsLine = each.location.known() && !each.location.sameLine(last);
    last = each.location;
    listing.push_back(
        Array{each.offset, each.loopDepth, each.registers, printable(each.text),
              printable(each.label), startsLine ? sources.place(each.location) : nullptr,
              each.spills ? printable(formatted("spill {0}: {1}", each.isStore ? "store" : "load",
                                                describeValue(*each.spills)))
                          : ""});
  }
  entry["listing"] = listings.numberOf(std::move(listing));
}

size_t HtmlDetails::detailsOf(const Kernel &kernel, const TargetFacts &facts) {
  constexpr std::array kinds{"fact", "memory", "estimate"};
  const Comparison *comparison = report.comparisonOf(kernel, facts);
  Array marks;
  for (const Annotation &annotation : annotationsOf(kernel, facts))
    marks.push_back(Object{{"at", sources.place(annotation.location)},
                           {"kind", kinds.at(static_cast<size_t>(annotation.kind))},
                           {"text", printable(annotation.text)}});
  Object entry{{"reasons", Array(reasonsOf(facts, comparison, report.baseline.has_value()))},
               {"marks", std::move(marks)},
               {"cap", facts.cap.registers},
               {"launchKnown", !knownLaunches(kernel, facts).empty()},
               {"curves", hasKnownLimits(facts.target.arch) ? curvesOf(kernel, facts) : Array()},
               {"edits", Array()}};
  if (comparison != nullptr && !comparison->regressions.empty())
    addEdits(*comparison, entry);
  if (facts.machineCode() != nullptr)
    addMachineCode(kernel, facts, entry);
  return details.numberOf(std::move(entry));
}

void HtmlDetails::print(llvm::json::OStream &json) const {
  details.print("details", json);
  curves.print("curves", json);
  listings.print("listings", json);
}

} // namespace cuspill
