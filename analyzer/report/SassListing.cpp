#include "report/SassListing.h"

#include "checks/SpillWording.h"
#include "model/Cost.h"
#include "report/ReviewLocation.h"

namespace cuspill {

void printSassListing(const Page &page, llvm::ArrayRef<ListedInstruction> listing) {
  constexpr unsigned deepestShown = 6;
  constexpr size_t textWidth = 36;
  llvm::raw_ostream &out = page.out;
  page.section(formatted("Machine code on {0}: a bar for each loop, offset, live registers, "
                         "instruction",
                         page.kernel.labelOf(page.facts)));
  Location last;
  for (const ListedInstruction &each : listing) {
    std::string bars(std::min(each.loopDepth, deepestShown), '|');
    bars.resize(deepestShown, ' ');
    const auto print = [&](StringRef text) {
      out << "  " << bars << " " << clipped(text, Page::width - deepestShown - 3) << "\n";
    };
    if (each.startsLoop)
      print(formatted(
          "{0}{1}loop{2}, depth {3}", each.label, each.label.empty() ? "" : ": ",
          each.startsLoop->known() ? " at " + placeOf(*each.startsLoop, page.kernel.location) : "",
          each.loopDepth));
    else if (!each.label.empty())
      print(each.label + ":");
    if (each.location.known() && each.location != last)
      print(formatted("// {0}: {1}", placeOf(each.location, page.kernel.location),
                      page.sourceAt(each.location, Page::width)));
    last = each.location;
    std::string text = each.text;
    if (each.spills) {
      text.resize(std::max(text.size(), textWidth), ' ');
      const SourceValue &value = *each.spills;
      text += formatted(" <- spill {0}: {1}", each.isStore ? "store" : "load",
                        value.role == ValueRole::Temporary && value.location.known()
                            ? "a value of " + placeOf(value.location, page.kernel.location)
                            : describeValue(value));
      out.changeColor(llvm::raw_ostream::RED);
    }
    print(formatted("  {0:x-4} {1,3}  {2}", each.offset, each.registers, text));
    if (each.spills)
      out.resetColor();
  }
}

std::set<const TargetFacts *> withRoomForListings(llvm::ArrayRef<Kernel> kernels) {
  constexpr size_t mostInstructions = 100'000;
  std::vector<const TargetFacts *> traced;
  for (const Kernel &kernel : kernels)
    for (const TargetFacts &facts : kernel.targets)
      if (const MachineCode *code = facts.machineCode();
          code && !code->listing.empty() && code->listing.size() <= mostInstructions)
        traced.push_back(&facts);
  std::ranges::stable_sort(traced, std::greater(),
                           [](const TargetFacts *facts) { return costOf(*facts); });
  std::set<const TargetFacts *> chosen;
  size_t instructions = 0;
  for (const TargetFacts *facts : traced)
    if (instructions += facts->machineCode()->listing.size(); instructions <= mostInstructions)
      chosen.insert(facts);
  return chosen;
}

} // namespace cuspill
