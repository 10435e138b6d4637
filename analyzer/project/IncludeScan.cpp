#include "project/IncludeScan.h"

#include "project/Toolchain.h"

#include <deque>

namespace cuspill {

std::optional<unsigned> Reach::depthOf(StringRef path) const {
  std::optional<unsigned> least;
  for (auto at = depths.lower_bound(path.str()); at != depths.end() && at->first.starts_with(path);
       ++at)
    if (isWithin(at->first, path))
      least = std::min(least.value_or(at->second), at->second);
  return least;
}

const std::vector<IncludeLine> &IncludeScan::linesIn(const std::string &file) {
  const auto [entry, added] = lines.try_emplace(file);
  if (added)
    entry->second = includeLinesIn(currentBytes(buffers, file).value_or(""));
  return entry->second;
}

const std::string &IncludeScan::fileAt(const std::string &path) {
  const auto [entry, added] = files.try_emplace(path);
  if (added && ((exists(path) && !isFolder(path)) || findBuffer(buffers, path) != nullptr))
    entry->second = resolvePath(path);
  return entry->second;
}

Reach IncludeScan::reachOf(const CompileCommand &command) {
  Reach reach;
  std::deque<std::pair<std::string, unsigned>> queue;
  const auto visit = [&](const std::string &path, unsigned depth) {
    if (const std::string &file = fileAt(path);
        !file.empty() && reach.depths.try_emplace(file, depth).second)
      queue.emplace_back(path, depth);
  };
  Strings folders;
  for (const PathOption &option : command.paths)
    if (option.flag != "-include" && !isToolkitHeaderFolder(option.path))
      folders.push_back(option.path);
  const auto search = [&](const std::string &name, unsigned depth) {
    for (const std::string &folder : folders)
      visit(joinPath(folder, name), depth);
  };

  visit(command.file, 0);
  for (const PathOption &option : command.paths)
    if (option.flag == "-include") {
      visit(joinPath(command.folder, option.path), 1);
      search(option.path, 1);
    }
  for (; !queue.empty(); queue.pop_front()) {
    const auto &[path, depth] = queue.front();
    for (const IncludeLine &include : linesIn(fileAt(path))) {
      reach.complete &= !include.name.empty();
      if (include.quoted || include.name.starts_with("/"))
        visit(joinPath(parentOf(path), include.name), depth + 1);
      search(include.name, depth + 1);
    }
  }
  return reach;
}

} // namespace cuspill
