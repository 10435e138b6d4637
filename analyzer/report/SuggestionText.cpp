#include "report/SuggestionText.h"

#include "report/Rows.h"
#include "report/SweepText.h"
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

/// The spill accesses in loops. Empty if either side is not known, or neither has any.
std::string loopsCellOf(const Outcome &outcome) {
  const auto was = outcome.before.spillsInLoops;
  const auto is = outcome.after.spillsInLoops;
  if (!was || !is || *was + *is == 0)
    return "";
  return was == is ? std::to_string(*is) : formatted("{0} → {1}", *was, *is);
}

/// The figures that differ: "registers 26 → 29, stack 64 → 0".
std::string changesIn(const Outcome &outcome) {
  Strings changes;
  const std::vector<Transition> cells = transitionsOf(changeOf(outcome));
  for (const auto [name, cell] :
       llvm::zip(std::array{"registers", "spill", "stack", "shared", "occupancy"}, cells))
    if (cell.kind == Transition::Kind::Changed)
      changes.push_back(formatted("{0} {1}", name, cell.text));
  if (outcome.before.spillsInLoops != outcome.after.spillsInLoops && !loopsCellOf(outcome).empty())
    changes.push_back("spill accesses in loops " + loopsCellOf(outcome));
  return changes.empty() ? "the same figures" : llvm::join(changes, ", ");
}

void printFigures(llvm::ArrayRef<Outcome> outcomes, bool toolkits, llvm::raw_ostream &out) {
  const bool hasLoops =
      llvm::any_of(outcomes, [](const Outcome &each) { return !loopsCellOf(each).empty(); });
  std::vector<Strings> rows{{"", "measured", "registers", "spill", "stack", "shared", "occupancy",
                             hasLoops ? "accesses in loops" : ""}};
  for (const Outcome &outcome : outcomes) {
    rows.push_back({"", labelOf(outcome.target, toolkits)});
    llvm::append_range(rows.back(), cellsOf(changeOf(outcome)));
    rows.back().push_back(loopsCellOf(outcome));
  }
  printTable(rows, "llrrrrrr", out);
}

/// What was tried for each kernel that has no suggestion.
void printAttempts(const Report &report, llvm::raw_ostream &out) {
  std::optional<KernelId> last;
  for (const Tried &tried : report.tried) {
    const Outcome &outcome = tried.outcome;
    if (llvm::any_of(*report.suggestions, [&](const Suggestion &each) {
          return each.outcomes.front().kernel.source == outcome.kernel.source &&
                 each.outcomes.front().kernel.signature == outcome.kernel.signature;
        }))
      continue;
    if (last != outcome.kernel)
      out << printable(formatted("{0}Tried for '{1}' on {2}:\n", last ? "\n" : "",
                                 outcome.kernel.uniqueLabel(), outcome.target.label()));
    last = outcome.kernel;
    out << printable(formatted("  {0}\n      {1}it {2}\n", tried.title,
                               tried.compiled ? changesIn(outcome) + "; " : "",
                               replaceAll(tried.reason, "\n", "\n      ")));
  }
  out << (last ? "\n" : "");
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
  if (suggestion.isTrade)
    out << (suggestion.gateErrors.empty()
                ? "   It is a trade: something else gets worse.\n"
                : "   It is a trade, which the commit hook would reject.\n");
  printDiff(suggestion.patch, out);
  const bool toolkits = llvm::any_of(suggestion.outcomes, [&](const Outcome &each) {
    return each.target.toolkit != suggestion.outcomes.front().target.toolkit;
  });
  printFigures(suggestion.outcomes, toolkits, out);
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
  if (suggestion.isTrade && suggestion.sideEffects.empty() &&
      llvm::all_of(suggestion.outcomes, [](const Outcome &each) { return each.losses.empty(); }))
    out << printable(formatted("   Worse: {0}\n", llvm::join(suggestion.gateErrors, "; ")));
  if (const auto &timing = suggestion.timing)
    out << printable(formatted("   {0}{1}\n", timing->verdict ? "Timed on the GPU, " : "It is ",
                               replaceAll(timing->summary(), "\n", "\n   ")));
  out << "\n";
}

std::string oneLineOf(const Suggestion &suggestion) {
  const Outcome &worst = suggestion.outcomes.front();
  const bool harms = !suggestion.sideEffects.empty() ||
                     llvm::any_of(llvm::drop_begin(suggestion.outcomes),
                                  [](auto &each) { return !each.losses.empty(); });
  return formatted("{0} ({1}{2}: {3}{4}; {5})", suggestion.rewrite.fix.title,
                   suggestion.isTrade ? "a trade on " : "", worst.target.label(), changesIn(worst),
                   harms ? "; worse for another target or kernel" : "",
                   effectOf(suggestion.rewrite));
}

} // namespace

void printSuggestions(const Report &report, llvm::raw_ostream &out) {
  printSweeps(report.sweeps, out);
  out << (report.sweeps.empty() || report.suggestions->empty() ? "" : "\n");
  const Suggestion *last = nullptr;
  for (const auto [at, suggestion] : llvm::enumerate(*report.suggestions)) {
    if (last == nullptr || last->location != suggestion.location)
      out << printable(formatted("{0}:{1}: changes for '{2}'\n\n", suggestion.location.file,
                                 suggestion.location.line,
                                 suggestion.kernels.front().uniqueLabel()));
    printSuggestion(suggestion, at + 1, out);
    last = &suggestion;
  }
  printAttempts(report, out);
  if (last != nullptr && llvm::all_of(*report.suggestions, [](const Suggestion &each) {
        return each.timing.has_value();
      }))
    return;
  if (last != nullptr || !report.sweeps.empty())
    out << "These are resources, not speed: --time COMMAND finds out what is faster.\n";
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
