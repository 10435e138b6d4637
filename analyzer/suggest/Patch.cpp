#include "suggest/Patch.h"

#include "support/Log.h"

#include <clang/Tooling/Core/Replacement.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace cuspill {
namespace {

/// Each line keeps its line end.
std::vector<StringRef> wholeLines(StringRef text) {
  std::vector<StringRef> lines;
  for (; !text.empty(); text = text.drop_front(lines.back().size()))
    lines.push_back(text.take_front(std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

/// An insertion comes before a replacement at its place, and insertions keep their order.
void sortEdits(std::vector<Fix::Edit> &edits) {
  std::ranges::stable_sort(
      edits, {}, [](const Fix::Edit &edit) { return std::tie(edit.location, edit.length); });
}

/// The edits for one line of a file, by the line's position from 0.
using LineEdits = std::map<size_t, clang::tooling::Replacements>;

clang::tooling::Replacement replacementOf(const Fix::Edit &edit, StringRef line) {
  const StringRef replaced = line.substr(edit.location.column - 1, edit.length);
  return {edit.location.file, static_cast<unsigned>(replaced.data() - line.data()),
          static_cast<unsigned>(replaced.size()), edit.text};
}

/// The new text of each line that changes, by its position from 0.
std::map<size_t, std::string> changedLines(llvm::ArrayRef<StringRef> lines, StringRef file,
                                           std::vector<Fix::Edit> edits) {
  sortEdits(edits);
  LineEdits byLine;
  for (const Fix::Edit &edit : llvm::reverse(edits))
    if (const size_t at = edit.location.line - 1; edit.location.file == file && at < lines.size())
      // From right to left, an edit's column is also valid after the edits before it.
      byLine[at] = byLine[at].merge(clang::tooling::Replacements(replacementOf(edit, lines[at])));
  std::map<size_t, std::string> changed;
  for (const auto &[at, replacements] : byLine)
    if (auto line = valueOrLog(clang::tooling::applyAllReplacements(lines[at], replacements),
                               "cannot edit " + file))
      changed[at] = std::move(*line);
  return changed;
}

void addLines(char mark, StringRef text, std::string &hunk) {
  for (const StringRef line : wholeLines(text))
    hunk += mark + line.str() + (line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

std::string diffOf(StringRef text, StringRef file, llvm::ArrayRef<Fix::Edit> edits) {
  const std::vector<StringRef> lines = wholeLines(text);
  const auto changed = changedLines(lines, file, edits.vec());
  // A JSON string cannot hold other bytes than UTF-8's, and a comment nearby may have some.
  const size_t context = llvm::json::isUTF8(text) ? 3 : 0;
  std::string diff =
      formatted("--- a/{0}{1}\n+++ b/{0}{1}\n", file, file.contains(' ') ? "\t" : "");
  int64_t shift = 0;
  for (auto next = changed.begin(); next != changed.end();) {
    const size_t first = next->first - std::min(next->first, context);
    size_t last = next->first;
    for (; next != changed.end() && next->first <= last + 2 * context + 1; ++next)
      last = next->first;
    const size_t end = std::min(last + context + 1, lines.size());
    std::string hunk;
    size_t count = 0;
    for (size_t at = first; at < end; ++at) {
      addLines(changed.contains(at) ? '-' : ' ', lines[at], hunk);
      if (changed.contains(at))
        addLines('+', changed.at(at), hunk);
      count += changed.contains(at) ? wholeLines(changed.at(at)).size() : 1;
    }
    diff += formatted("@@ -{0},{1} +{2},{3} @@\n{4}", first + 1, end - first, first + 1 + shift,
                      count, hunk);
    shift += static_cast<int64_t>(count - (end - first));
  }
  return changed.empty() ? "" : diff;
}

} // namespace

bool areDisjoint(std::vector<Fix::Edit> edits) {
  sortEdits(edits);
  return std::ranges::adjacent_find(edits, [](const Fix::Edit &a, const Fix::Edit &b) {
           return a.location.sameLine(b.location) &&
                  (a.location.column + a.length > b.location.column ||
                   (a.location.column == b.location.column && b.length == 0));
         }) == edits.end();
}

std::set<std::string> filesEditedBy(const Fix &fix) {
  std::set<std::string> files;
  for (const Fix::Edit &edit : fix.edits)
    files.insert(edit.location.file);
  return files;
}

Fix withLineEnds(Fix fix, const std::map<std::string, std::string> &texts) {
  sortEdits(fix.edits);
  for (Fix::Edit &edit : fix.edits)
    if (StringRef(texts.at(edit.location.file)).detectEOL() == "\r\n")
      edit.text = replaceAll(replaceAll(edit.text, "\r\n", "\n"), "\n", "\r\n");
  return fix;
}

std::string edited(StringRef text, StringRef file, llvm::ArrayRef<Fix::Edit> edits) {
  const std::vector<StringRef> lines = wholeLines(text);
  const auto changed = changedLines(lines, file, edits.vec());
  std::string result;
  for (const auto [at, line] : llvm::enumerate(lines))
    result += changed.contains(at) ? StringRef(changed.at(at)) : line;
  return result;
}

std::string unifiedDiff(const std::map<std::string, std::string> &texts,
                        llvm::ArrayRef<Fix::Edit> edits) {
  std::string diff;
  for (const auto &[file, text] : texts)
    diff += diffOf(text, file, edits);
  return diff;
}

} // namespace cuspill
