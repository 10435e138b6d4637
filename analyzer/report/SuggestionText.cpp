#include "report/SuggestionText.h"

#include "report/Rows.h"
#include "report/Table.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

using Colors = llvm::raw_ostream::Colors;

std::string effectOf(const Rewrite &rewrite) {
  if (rewrite.effect == Effect::NeedsPromise)
    return "needs your promise that " + rewrite.promiseText();
  return rewrite.effect == Effect::KeepsMeaning ? "keeps the meaning" : "changes numerics";
}

Change changeOf(const Outcome &outcome) {
  return {.before = {{outcome.before.figures, outcome.before.occupancy}},
          .after = {{outcome.after.figures, outcome.after.occupancy}}};
}

void printDiff(StringRef patch, llvm::raw_ostream &out) {
  for (const StringRef line : linesOf(patch)) {
    if (line.starts_with("+") || line.starts_with("-"))
      out.changeColor(line.starts_with("+") ? Colors::GREEN : Colors::RED);
    out << "    " << printable(replaceAll(line, "\t", "    "));
    out.resetColor() << "\n";
  }
}

void printSuggestion(const Suggestion &suggestion, size_t number, llvm::raw_ostream &out) {
  constexpr size_t mostSideEffects = 6;
  out.changeColor(Colors::SAVEDCOLOR, /*Bold=*/true)
      << printable(formatted("{0}. {1}", number, suggestion.rewrite.fix.title));
  out.resetColor() << "\n   It " << printable(effectOf(suggestion.rewrite)) << ".\n";
  printDiff(suggestion.patch, out);
  const bool toolkits = llvm::any_of(suggestion.outcomes, [&](const Outcome &each) {
    return each.target.toolkit != suggestion.outcomes.front().target.toolkit;
  });
  std::vector<Strings> rows{{"", "measured", "registers", "spill", "stack", "shared", "occupancy"}};
  for (const Outcome &outcome : suggestion.outcomes) {
    rows.push_back({"", labelOf(outcome.target, toolkits)});
    llvm::append_range(rows.back(), cellsOf(changeOf(outcome)));
  }
  printTable(rows, "llrrrrr", out);
  const auto shown = llvm::ArrayRef(suggestion.sideEffects).take_front(mostSideEffects);
  for (const Outcome &outcome : llvm::concat<const Outcome>(suggestion.outcomes, shown))
    if (!outcome.losses.empty())
      out << printable(formatted("   Worse{0} on {1}: {2}\n",
                                 outcome.kernel == suggestion.outcomes.front().kernel
                                     ? ""
                                     : formatted(" for '{0}'", outcome.kernel.uniqueLabel()),
                                 labelOf(outcome.target, toolkits),
                                 llvm::join(outcome.losses, ", ")));
  if (suggestion.sideEffects.size() > shown.size())
    out << formatted("   Worse in {0}; JSON has them all.\n",
                     counted(suggestion.sideEffects.size() - shown.size(), "more case"));
  if (suggestion.kernels.size() > 1)
    out << formatted("   It also helps {0}.\n",
                     counted(suggestion.kernels.size() - 1, "other kernel"));
  for (const std::string &file : llvm::make_first_range(suggestion.digests))
    if (file != suggestion.outcomes.front().kernel.source)
      out << printable(formatted("   Of the sources that include {0}, only {1} was compiled.\n",
                                 file, suggestion.outcomes.front().kernel.source));
  out << "\n";
}

std::string oneLineOf(const Suggestion &suggestion) {
  const Outcome &worst = suggestion.outcomes.front();
  Strings changes;
  const std::vector<Transition> cells = transitionsOf(changeOf(worst));
  for (const auto [name, cell] :
       llvm::zip(std::array{"registers", "spill", "stack", "shared", "occupancy"}, cells))
    if (cell.kind == Transition::Kind::Changed)
      changes.push_back(formatted("{0} {1}", name, cell.text));
  const bool harms = !suggestion.sideEffects.empty() ||
                     llvm::any_of(llvm::drop_begin(suggestion.outcomes),
                                  [](auto &each) { return !each.losses.empty(); });
  return formatted("{0} ({1}: {2}{3}; {4})", suggestion.rewrite.fix.title, worst.target.label(),
                   llvm::join(changes, ", "), harms ? "; worse for another target or kernel" : "",
                   effectOf(suggestion.rewrite));
}

} // namespace

void printSuggestions(const Report &report, llvm::raw_ostream &out) {
  const Suggestion *last = nullptr;
  for (const auto [at, suggestion] : llvm::enumerate(*report.suggestions)) {
    if (last == nullptr || last->location != suggestion.location)
      out << printable(formatted("{0}:{1}: changes for '{2}'\n\n", suggestion.location.file,
                                 suggestion.location.line,
                                 suggestion.kernels.front().uniqueLabel()));
    printSuggestion(suggestion, at + 1, out);
    last = &suggestion;
  }
  if (last != nullptr)
    out << "These are resources, not speed: time a change before you keep it.\n";
  else if (report.failedTrials > 0)
    out << formatted("No change was confirmed, and {0} failed; --verbose shows each error.\n",
                     counted(report.failedTrials, "trial compile"));
  else if (report.files > 0)
    out << "There is no change to suggest.\n";
}

std::vector<Fix> fixesFor(const Finding &finding, const Report &report) {
  std::vector<Fix> fixes;
  const auto isAbout = [&](const KernelId &kernel) {
    return llvm::is_contained(finding.kernels, kernel);
  };
  if (report.suggestions)
    for (const Suggestion &suggestion : *report.suggestions)
      if (suggestion.rewrite.flags.empty() && llvm::any_of(suggestion.kernels, isAbout))
        fixes.push_back({oneLineOf(suggestion), suggestion.rewrite.fix.edits});
  if (!finding.fix.edits.empty() &&
      llvm::none_of(fixes, [&](const Fix &fix) { return fix.edits == finding.fix.edits; }))
    fixes.push_back(finding.fix);
  return fixes;
}

} // namespace cuspill
