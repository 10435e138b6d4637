#include "report/Text.h"

#include "report/Folding.h"
#include "report/SuggestionText.h"
#include "report/Table.h"
#include "report/TextTables.h"
#include "report/Totals.h"
#include "support/Files.h"

#include <set>

namespace cuspill {
namespace {

using Colors = llvm::raw_ostream::Colors;

void printBold(llvm::raw_ostream &out, Colors colour, StringRef text) {
  out.changeColor(colour, /*Bold=*/true) << printable(text);
  out.resetColor();
}

void printLevel(llvm::raw_ostream &out, Level level) {
  Colors colour = Colors::CYAN;
  if (level == Level::Error)
    colour = Colors::RED;
  else if (level == Level::Warning)
    colour = Colors::MAGENTA;
  printBold(out, colour, nameOf(level).str() + ": ");
}

/// A path that the user's terminal can open.
std::string shownPath(const Report &report, StringRef file) {
  const std::string path = joinPath(report.root, file);
  return exists(path) ? relativeTo(path, currentFolder()) : file.str();
}

class FindingPrinter {
public:
  FindingPrinter(const Report &report, llvm::raw_ostream &out) : report(report), out(out) {}

  void print(const Finding &finding) {
    printPlace(finding.location, finding.level);
    printBold(out, Colors::SAVEDCOLOR, finding.message);
    out << " [" << finding.check << "]\n";
    printExcerpt(finding.location);
    std::set<Location> shown{finding.location};
    for (const Note &note : finding.notes) {
      const Location &location = note.location;
      printPlace(location, Level::Note);
      out << printable(note.message) << "\n";
      if (llvm::none_of(shown, [&](const Location &other) { return other.sameLine(location); }))
        printExcerpt(location);
      shown.insert(location);
    }
  }

private:
  void printPlace(const Location &location, Level level) {
    const std::string line =
        location.known() ? formatted(":{0}:{1}", location.line, std::max(location.column, 1U)) : "";
    printBold(out, Colors::SAVEDCOLOR, shownPath(report, location.file) + line + ": ");
    printLevel(out, level);
  }

  static std::string visible(StringRef text) { return printable(replaceAll(text, "\t", "    ")); }

  void printExcerpt(const Location &location) {
    constexpr size_t context = 100; // bytes on each side of the caret
    const auto found = report.sources.lineAt(location);
    if (!found)
      return;
    const StringRef line = *found;
    const size_t caret = std::min<size_t>(std::max(location.column, 1U) - 1, line.size());
    StringRef head = line.take_front(caret);
    head.consume_front(byteOrderMark);
    const std::string before =
        (head.size() > context ? "..." : "") + visible(head.take_back(context));
    out << formatted("{0,5} | {1}{2}{3}\n", location.line, before,
                     visible(line.substr(caret, context)),
                     line.size() > caret + context ? "..." : "");
    if (location.column == 0)
      return;
    out << "      | " << std::string(widthOf(before), ' ');
    printBold(out, Colors::GREEN, "^");
    out << "\n";
  }

  const Report &report;
  llvm::raw_ostream &out;
};

} // namespace

void printText(const Report &report, llvm::raw_ostream &out) {
  FindingPrinter printer(report, out);
  const Findings findings = foldedForReaders(report);
  for (const Finding &finding : findings)
    printer.print(finding);
  if (!report.findings.empty())
    out << "\n";
  if (report.suggestions && !report.suggestions->empty()) {
    printSuggestions(report, out);
    out << "\n";
  }
  if (report.baseline)
    printChanges(*report.baseline, out);
  else
    printWorstKernels(report.kernels, out);
  printBold(out, Colors::SAVEDCOLOR, totalsOf(report, findings));
  out << "\n";
}

void printRemarks(const Report &report, llvm::raw_ostream &out) {
  for (const std::string &notice : report.notices) {
    out << "cuspill: ";
    printLevel(out, Level::Note);
    out << printable(notice) << "\n";
  }
  for (const auto &problems : alikeProblems(report)) {
    const StringRef message = problems.front()->message;
    constexpr size_t mostNamed = 5;
    Strings files;
    for (const Problem *problem : llvm::ArrayRef(problems).take_front(mostNamed))
      files.push_back(shownPath(report, problem->file));
    if (problems.size() > mostNamed)
      files.push_back(counted(problems.size() - mostNamed, "other file"));
    out << "cuspill: ";
    printLevel(out, problems.front()->fatal ? Level::Error : Level::Warning);
    // A folder such as `build` may be just a word of the message.
    const StringRef file = problems.front()->file;
    const bool namesItself =
        problems.size() == 1 &&
        (file.find_first_of("./") == StringRef::npos ? message.starts_with(file)
                                                     : message.split('\n').first.contains(file));
    out << printable((namesItself ? "" : listed(files) + ": ") + message.str()) << "\n";
  }
}

} // namespace cuspill
