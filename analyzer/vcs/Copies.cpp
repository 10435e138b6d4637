#include "vcs/Copies.h"

#include "support/Log.h"
#include "vcs/Git.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {

namespace fs = llvm::sys::fs;

Expected<ScratchFolder> copyOfFiles(const std::map<std::string, std::string> &texts) {
  auto copy = ScratchFolder::create();
  if (!copy)
    return copy;
  const std::string &root = copy->path();
  for (const auto &[name, text] : texts) {
    const std::string path = joinPath(root, name);
    // Every folder on the way is made, so that a name with ".." in it leads somewhere.
    for (size_t end = path.find('/', root.size()); end != std::string::npos;
         end = path.find('/', end + 1))
      if (const std::string folder = path.substr(0, end); isWithin(resolvePath(folder), root))
        logIfError(fs::create_directory(folder), "cannot make " + folder);
    if (isWithin(resolvePath(path), root))
      if (Error error = writeAtomically(path, text))
        return error;
  }
  return copy;
}

std::vector<unsigned> changedLines(const std::string &before, const std::string &after) {
  if (!exists(before) || readIfPresent(before) == readIfPresent(after))
    return {};
  const auto diff =
      valueOrLog(run(git("/", {"diff", "--no-index", "--no-ext-diff", "--no-color", "--unified=0",
                               "--ignore-all-space", "--", before, after})),
                 "cannot find the changed lines of " + after);
  std::vector<unsigned> lines;
  for (const StringRef line : linesOf(diff ? StringRef(diff->out) : "")) {
    if (!line.starts_with("@@ ")) // @@ -3,2 +3,4 @@
      continue;
    const auto [start, length] = line.split(" +").second.split(' ').first.split(',');
    unsigned first = 0;
    unsigned count = 1;
    llvm::to_integer(start, first, 10);
    llvm::to_integer(length, count, 10);
    if (count == 0)
      lines.push_back(first + 1);
    for (unsigned at = 0; at < count; ++at)
      lines.push_back(first + at);
  }
  return lines;
}

} // namespace cuspill
