#include "vcs/Hunks.h"

#include "support/Files.h"
#include "support/Log.h"
#include "support/Tokens.h"
#include "vcs/Git.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// Each line's tokens, and nothing else.
Strings codeOf(StringRef text) {
  Strings lines(text.count('\n') + 1);
  for (const SourceToken &token : tokensOf(text))
    lines[token.line - 1] += replaceAll(token.text, "\n", " ") + " ";
  return lines;
}

Expected<ProcessOutput> diffOf(const Strings &before, const Strings &after) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  for (const auto [name, lines] : {std::pair("before", &before), std::pair("after", &after)})
    if (Error error = writeAtomically(scratch->file(name), llvm::join(*lines, "\n") + "\n"))
      return error;
  return run(git("/", {"diff", "--no-index", "--no-ext-diff", "--no-color", "--unified=0", "--",
                       scratch->file("before"), scratch->file("after")}));
}

/// The first line and the count in a range such as "3,2", without the lines at its ends that have
/// no code. An empty range starts at the line after it.
std::pair<unsigned, unsigned> rangeOf(StringRef text, const Strings &code) {
  const auto [start, length] = text.split(',');
  unsigned first = 0;
  unsigned count = 1;
  llvm::to_integer(start, first, 10);
  llvm::to_integer(length, count, 10);
  if (count == 0)
    return {first + 1, 0};
  while (count > 0 && code[first + count - 2].empty())
    --count;
  for (; count > 0 && code[first - 1].empty(); --count)
    ++first;
  return {first, count};
}

} // namespace

std::vector<Hunk> hunksBetween(const std::string &before, const std::string &after,
                               const std::string &name) {
  constexpr unsigned mostRemoved = 20;
  const std::optional<std::string> then = readIfPresent(before);
  const std::string now = readIfPresent(after).value_or("");
  if (!then || *then == now)
    return {};
  const Strings formerCode = codeOf(*then);
  const Strings code = codeOf(now);
  const auto diff =
      valueOrLog(diffOf(formerCode, code), "cannot find the changed lines of " + name);
  const std::vector<StringRef> formerLines = linesOf(*then);
  std::vector<Hunk> hunks;
  for (StringRef line : linesOf(diff ? StringRef(diff->out) : "")) {
    if (!line.consume_front("@@ -")) // @@ -3,2 +3,4 @@
      continue;
    const auto [gone, added] = line.split(" @@").first.split(" +");
    const auto [formerFirst, formerCount] = rangeOf(gone, formerCode);
    const auto [first, count] = rangeOf(added, code);
    if (count == 0 && formerCount == 0)
      continue;
    Hunk &hunk = hunks.emplace_back(Hunk{name, first, count});
    for (unsigned at = 0; at < std::min(formerCount, mostRemoved); ++at)
      hunk.removed.push_back(formerLines[formerFirst - 1 + at].str());
  }
  return hunks;
}

} // namespace cuspill
