#include "report/Markdown.h"

#include "report/Folding.h"
#include "report/MarkdownText.h"
#include "report/Ranking.h"
#include "report/ReviewLocation.h"
#include "report/Rows.h"
#include "report/Totals.h"
#include "report/WorstKernels.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace cuspill {
namespace {

using markdown::code;
using markdown::prose;

/// How a list of items is laid out. The bytes of all lists together stay below the 65,536
/// characters that a GitHub comment may have.
struct Layout {
  StringRef noun;
  size_t mostBytes = 0;
  /// Before the items: a table's head.
  std::string head;
};

constexpr size_t problemBytes = 8000;
constexpr size_t tableBytes = 22000;
constexpr size_t findingBytes = 22000;
constexpr size_t knownBytes = 5000;
constexpr size_t noticeBytes = 3000;

/// Shows the first `open` items, collapses as many more as fit, and counts the rest.
std::string section(llvm::ArrayRef<std::string> items, size_t open, const Layout &layout,
                    StringRef title = "") {
  size_t fitting = 0;
  for (size_t bytes = 0; fitting < items.size(); ++fitting) {
    bytes += items[fitting].size();
    if (bytes > layout.mostBytes)
      break;
  }
  open = std::min(open, fitting);
  std::string text;
  if (open > 0)
    text = "\n" + layout.head + llvm::join(items.take_front(open), "");
  if (open == items.size())
    return text;
  const std::string more = (open > 0 ? "more " : "") + layout.noun.str();
  text += formatted("\n<details><summary>{0}{1}</summary>\n\n", counted(items.size() - open, more),
                    title);
  if (fitting > open)
    text += layout.head + llvm::join(items.slice(open, fitting - open), "") + "\n";
  if (fitting < items.size())
    text += formatted("{0} of them did not fit here; `--format html` and `json` have them all.\n\n",
                      items.size() - fitting);
  return text + "</details>\n";
}

std::string cut(StringRef text, size_t bytes) {
  return text.size() <= bytes ? text.str() : text.take_front(bytes).str() + " ...";
}

size_t kernelsWith(llvm::ArrayRef<Change> changes, llvm::function_ref<bool(const Change &)> test) {
  std::set<KernelId> kernels;
  for (const Change &change : changes)
    if (test(change))
      kernels.insert(change.kernel);
  return kernels.size();
}

std::string comparisonOf(const Diff &baseline, bool complete) {
  const std::string name = code(cut(baseline.name, 200));
  const size_t worse =
      kernelsWith(baseline.changes, [](auto &c) { return c.status == Change::Status::Worse; });
  const size_t spilling =
      kernelsWith(baseline.changes, [](auto &c) { return !c.before && isRegression(c); });
  Strings parts;
  if (worse > 0)
    parts.push_back(formatted("{0} {1} worse than in {2}", counted(worse, "kernel"),
                              worse == 1 ? "is" : "are", name));
  if (spilling > 0)
    parts.push_back(counted(spilling, "new kernel") + (spilling == 1 ? " spills" : " spill"));
  if (parts.empty() && complete)
    return formatted("no {0}kernel is worse than in {1}", baseline.omitsAny() ? "compared " : "",
                     name);
  return listed(parts);
}

std::string coverageOf(const Report &report) {
  if (!report.baseline || !report.baseline->coverage)
    return "";
  std::string text = formatted(" Compared {0} in {1}.", counted(comparedKernels(report), "kernel"),
                               counted(report.baseline->coverage->sources, "source"));
  if (report.baseline->omitsAny())
    text += formatted(
        " **Not compared:** {0}.",
        describeOmissions(*report.baseline, [](StringRef name) { return code(cut(name, 200)); }));
  return text;
}

/// A one-line summary. It never reports code as clean that was not analysed or measured.
std::string verdictOf(const Report &report, llvm::ArrayRef<Finding> fresh) {
  const size_t failed = troubledFiles(report, /*fatal=*/true);
  if (report.files == 0 && report.kernels.empty())
    return "**cuspill: nothing was analysed.**";
  Strings parts;
  if (failed > 0)
    parts.push_back(counted(failed, "file") + " could not be analysed");
  if (report.baseline)
    parts.push_back(comparisonOf(*report.baseline, failed == 0));
  parts.push_back(fresh.empty() && failed == 0
                      ? formatted("no {0}findings", report.baseline ? "new " : "")
                      : listed(countsByLevel(fresh)));
  llvm::erase(parts, "");
  return formatted("**cuspill: {0}{1}.** Checked {2} in {3}.", llvm::join(parts, "; "),
                   isEstimateOnly(report) ? " (estimated only, nothing was measured)" : "",
                   counted(report.kernels.size(), "kernel"), counted(report.files, "file")) +
         coverageOf(report);
}

std::string problemsOf(const Report &report) {
  constexpr size_t mostOpen = 3;
  constexpr size_t mostNamed = 5;
  auto groups = alikeProblems(report);
  const auto isFatal = [](const auto &problems) { return problems.front()->fatal; };
  std::ranges::stable_sort(groups, std::greater(), isFatal);
  Strings items;
  for (const auto &problems : groups) {
    Strings files;
    for (const Problem *problem : llvm::ArrayRef(problems).take_front(mostNamed))
      files.push_back(code(cut(problem->file, 200)));
    if (problems.size() > mostNamed)
      files.push_back(counted(problems.size() - mostNamed, "other file"));
    items.push_back(formatted("{0}: **{1}**\n{2}", listed(files), consequenceOf(*problems.front()),
                              markdown::codeBlock(cut(problems.front()->message, 1000))));
  }
  return section(items, std::min<size_t>(llvm::count_if(groups, isFatal), mostOpen),
                 {"problem", problemBytes});
}

Layout tableLayout(Strings titles) {
  std::string rule = "|";
  for (size_t at = 0; at < titles.size(); ++at)
    rule += " --- |";
  llvm::append_values(titles, "Registers", "Spill (bytes)", "Stack (bytes)", "Shared (bytes)",
                      "Occupancy");
  return {"row", tableBytes,
          markdown::tableRow(titles) + rule + " ---: | ---: | ---: | ---: | ---: |\n"};
}

std::string kernelCell(const KernelId &kernel, StringRef file) {
  return code(cut(kernel.uniqueLabel(), 300)) + "<br>" + code(cut(file, 200));
}

std::string changesOf(const Diff &baseline) {
  constexpr size_t mostOpen = 12;
  const bool withToolkit = spanToolkits(baseline.changes);
  Strings rows;
  size_t open = 0;
  for (const Change *change : worstFirst(baseline.changes)) {
    std::string status = nameOf(change->status).str();
    if (isRegression(*change)) {
      status = formatted("**{0}**", status);
      open = rows.size() + 1;
    }
    if (!change->mismatch.empty())
      status += " (other toolkit or flags)";
    Strings cells{
        status,
        kernelCell(change->kernel, change->kernel.source) +
            (change->formerLabel.empty() ? "" : "<br>was " + code(cut(change->formerLabel, 300))),
        prose(labelOf(change->target, withToolkit))};
    llvm::append_range(cells, cellsOf(*change));
    rows.push_back(markdown::tableRow(cells));
  }
  // A short table is shown in full instead of being collapsed.
  constexpr size_t few = 6;
  return section(rows, rows.size() <= few ? few : std::min(open, mostOpen),
                 tableLayout({"Change", "Kernel", "Target"}), " of changed kernels");
}

std::string kernelCell(const Kernel &kernel) {
  return kernelCell(kernel.id,
                    isInProject(kernel.location) ? kernel.location.file : kernel.id.source);
}

/// A tilde may strike text through.
std::string figureText(StringRef figure) { return replaceAll(figure, "~", "≈"); }

/// The figures that are not zero, one a line.
std::string targetCell(const KernelRow &row) {
  Strings lines;
  for (const auto [name, cell] : llvm::zip(figureNames, row.namedCells()))
    if (!isBlank(cell))
      lines.push_back(formatted("{0}: {1}", name, figureText(cell)));
  return llvm::join(lines, "<br>");
}

/// One target has a column for each figure, and several have a column each.
std::string worstKernelsOf(llvm::ArrayRef<Kernel> kernels) {
  constexpr size_t mostOpen = 6;
  const TargetColumns columns(kernels);
  Layout layout = tableLayout({"Kernel", "Target"});
  if (columns.targets.size() > 1) {
    Strings titles{"Kernel (sizes in bytes)"};
    for (const Target &target : columns.targets)
      titles.push_back(prose(columns.titleOf(target)));
    layout.head = markdown::tableRow(titles) + markdown::tableRow(Strings(titles.size(), "---"));
  }
  Strings rows;
  for (const Kernel *kernel : byCost(kernels)) {
    Strings cells{kernelCell(*kernel)};
    if (columns.targets.size() == 1) {
      cells.push_back(prose(kernel->labelOf(kernel->targets.front())));
      llvm::transform(KernelRow{kernel, &kernel->targets.front()}.cells(),
                      std::back_inserter(cells), figureText);
    } else {
      for (const TargetFacts *facts : columns.of(*kernel))
        cells.push_back(facts ? targetCell({kernel, facts}) : "not built");
    }
    rows.push_back(markdown::tableRow(cells));
  }
  return section(rows, mostOpen, layout, " of kernels");
}

constexpr size_t messageBytes = 600;

std::string noteOf(const Note &note, const Location &finding) {
  const std::string place = cut(placeOf(note.location, finding), 200);
  std::string message = prose(cut(note.message, messageBytes));
  if (note.location.sameLine(finding))
    return message;
  return (note.location.file == finding.file ? place : code(place)) + ": " + message;
}

Strings itemsOf(llvm::ArrayRef<Finding> findings, size_t mostNotes) {
  Strings items;
  for (const size_t at : byImportance(findings)) {
    const Finding &finding = findings[at];
    std::string item = formatted("- **{0}{1}** {2}: {3} ({4})\n", nameOf(finding.level),
                                 finding.evidence == Evidence::Estimated ? ", estimated" : "",
                                 code(cut(placeOf(finding.location), 200)),
                                 prose(cut(finding.message, messageBytes)), finding.check);
    for (const Note &note : llvm::ArrayRef(finding.notes).take_front(mostNotes))
      item += "  - " + noteOf(note, finding.location) + "\n";
    if (mostNotes > 0 && finding.notes.size() > mostNotes)
      item += "  - and " + counted(finding.notes.size() - mostNotes, "more note") + "\n";
    if (!finding.fix.edits.empty())
      item += "  - Fix: " + prose(cut(finding.fix.title, messageBytes)) + "\n";
    items.push_back(item);
  }
  return items;
}

std::string findingsOf(llvm::ArrayRef<Finding> findings) {
  constexpr size_t mostOpen = 5;
  constexpr size_t mostNotes = 8;
  // If there are errors, show only those expanded: the warnings mostly repeat them in more detail.
  const size_t errors = llvm::count_if(findings, [](auto &f) { return f.level == Level::Error; });
  return section(itemsOf(findings, mostNotes), std::min(errors > 0 ? errors : mostOpen, mostOpen),
                 {"finding", findingBytes});
}

std::string noticesOf(const Report &report) {
  Strings items;
  for (const std::string &notice : report.notices)
    items.push_back("- Note: " + prose(cut(notice, messageBytes)) + "\n");
  // Show the first notices expanded: one may say that a target was not compared, which qualifies
  // the verdict.
  return section(items, /*open=*/3, {"note", noticeBytes});
}

} // namespace

void printMarkdown(const Report &report, llvm::raw_ostream &out) {
  std::vector<Finding> fresh;
  std::vector<Finding> known;
  for (const Finding &finding : foldedForReaders(report))
    (finding.known ? known : fresh).push_back(finding);
  out << verdictOf(report, fresh) << "\n"
      << problemsOf(report)
      << (report.baseline ? changesOf(*report.baseline) : worstKernelsOf(report.kernels))
      << findingsOf(fresh)
      << section(itemsOf(known, /*mostNotes=*/0), /*open=*/0, {"finding", knownBytes},
                 " that the baseline has too");
  if (report.knownFindings > 0)
    out << formatted("\nNot shown: {0} that the baseline has too.\n",
                     counted(hiddenForReaders(report), "finding"));
  if (!report.notices.empty())
    out << "\n---\n" << noticesOf(report);
}

} // namespace cuspill
