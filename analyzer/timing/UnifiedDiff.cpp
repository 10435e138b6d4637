#include "timing/UnifiedDiff.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

Expected<std::map<std::string, std::string>> hunksByFile(StringRef patch) {
  std::map<std::string, std::string> files;
  std::string *hunks = nullptr;
  const std::vector<StringRef> lines = linesOf(patch);
  for (size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].starts_with("--- a/") && at + 1 < lines.size() &&
        lines[at + 1].starts_with("+++ b/")) {
      const StringRef file = lines[++at].drop_front(strlen("+++ b/")).rtrim('\t');
      if (file.empty() || file.starts_with('/') || llvm::is_contained(llvm::split(file, '/'), ".."))
        return failure("a patch names '{0}', which is not in the project", file);
      hunks = &files[file.str()];
    } else if (hunks == nullptr) {
      return failure("a patch is not a unified diff");
    } else {
      *hunks += lines[at].str() + "\n";
    }
  }
  return files;
}

Expected<std::string> withHunks(StringRef text, StringRef hunks) {
  const std::vector<StringRef> lines = linesOf(text);
  const StringRef lineEnd = text.detectEOL();
  std::string result;
  size_t next = 0;
  const auto copyUpTo = [&](size_t end) {
    for (; next < std::min(end, lines.size()); ++next)
      result += (lines[next] + lineEnd).str();
  };
  const auto plain = [](StringRef line) {
    line.consume_front(byteOrderMark);
    return validUtf8(line);
  };
  for (StringRef line : linesOf(hunks)) {
    if (size_t first = 0; line.consume_front("@@ -")) {
      if (line.consumeInteger(10, first) || first <= next)
        return failure("a hunk has no place");
      copyUpTo(first - 1);
    } else if (line.consume_front("+")) {
      result += (line + lineEnd).str();
    } else if (!line.starts_with("\\")) {
      if (next == lines.size() || plain(lines[next]) != plain(line.substr(1)))
        return failure("line {0} is not the one that the suggestion was made for", next + 1);
      if (line.starts_with("-"))
        ++next;
      else
        copyUpTo(next + 1);
    }
  }
  copyUpTo(lines.size());
  return result;
}

} // namespace cuspill
