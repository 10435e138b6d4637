#include "report/BisectionReport.h"

#include "report/Json.h"
#include "report/Rows.h"
#include "report/Table.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

namespace {

std::string abbreviated(const std::string &hash) { return hash.substr(0, 12); }

void printChangedLines(const Bisection &found, llvm::raw_ostream &out) {
  constexpr size_t mostLines = 60;
  std::vector<StringRef> lines = linesOf(found.diff);
  llvm::erase_if(lines, [](StringRef line) {
    return line.starts_with("diff --git ") || line.starts_with("index ");
  });
  out << "\nIts changes to the files that the compile reads:\n";
  for (const StringRef line : llvm::ArrayRef(lines).take_front(mostLines))
    out << "  " << printable(replaceAll(line, "\t", "    ")) << "\n";
  if (lines.size() > mostLines)
    out << formatted("  and {0}; see 'git show {1}'\n",
                     counted(lines.size() - mostLines, "more line"), abbreviated(found.commit));
}

} // namespace

std::string bisectionText(const Bisection &found) {
  std::string text;
  llvm::raw_string_ostream out(text);
  const Change &change = found.change;
  out << printable(
      formatted("{0} is the first commit at which '{1}' is worse in {2} on {3}:\n  {4}\n\n",
                abbreviated(found.commit), change.kernel.shortLabel(), nameOf(found.figure),
                change.target.label(), found.subject));
  printTable({{"registers", "spill", "stack", "shared", "occupancy"}, cellsOf(change)}, "rrrrr",
             out);
  if (!found.skipped.empty()) {
    Strings hashes;
    llvm::transform(found.skipped, std::back_inserter(hashes), abbreviated);
    out << formatted("\nThe cause may instead be {0}, where the kernel cannot be measured.\n",
                     llvm::join(hashes, " or "));
  }
  if (!found.diff.empty())
    printChangedLines(found, out);
  return text;
}

std::string bisectionJson(const Bisection &found) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out, 2);
  json.object([&] {
    json.attribute("version", 1);
    json.attribute("commit", found.commit);
    json.attribute("subject", validUtf8(found.subject));
    json.attribute("figure", nameOf(found.figure));
    printChange(found.change, json);
    json.attribute("diff", validUtf8(found.diff));
    json.attribute("skipped", llvm::json::Array(found.skipped));
    json.attribute("steps", found.steps);
  });
  return text + "\n";
}

} // namespace cuspill
