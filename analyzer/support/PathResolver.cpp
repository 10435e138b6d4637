#include "support/PathResolver.h"

#include "support/FileKinds.h"
#include "support/Files.h"

#include <filesystem>
#include <sys/stat.h>

namespace cuspill {

PathResolver::PathResolver(llvm::ArrayRef<std::string> paths) {
  for (const auto [at, path] : llvm::enumerate(paths)) {
    watched.try_emplace(path, at);
    if (const std::string name = nameGeneratedFrom(path); !name.empty())
      generatedNames.try_emplace(name, at);
    watchedFolders.push_back(isFolder(path) && !linkTargetOf(path));
  }
}

const PathResolver::Resolved &PathResolver::resolve(StringRef path, unsigned links) {
  if (const auto found = known.find(path); found != known.end())
    return found->second;
  Resolved resolved = step(path, links);
  return known.try_emplace(path, std::move(resolved)).first->second;
}

PathResolver::Resolved PathResolver::step(StringRef path, unsigned links) {
  if (path.empty() || path == "/" || !path.contains('/'))
    return {"/", Kind::Folder};
  const auto [folder, name] = path.rsplit('/');
  const Resolved &parent = resolve(folder, links);
  if (name.empty() || name == ".")
    return parent;
  if (name == "..")
    return {parent.path == "/" ? "/" : parentOf(parent.path), parent.kind, parent.watched};

  Resolved result{joinPath(parent.path, name), Kind::Missing, parent.watched};
  if (const auto found = watched.find(result.path); found != watched.end())
    result.watched.push_back(found->second);
  struct stat status{};
  if (parent.kind != Kind::Folder || lstat(result.path.c_str(), &status) != 0)
    return result;
  if (const auto found = generatedNames.find(name); found != generatedNames.end())
    result.watched.push_back(found->second);
  if (!S_ISLNK(status.st_mode)) {
    result.kind = S_ISDIR(status.st_mode) ? Kind::Folder : Kind::File;
  } else if (const auto target = linkTargetOf(result.path); target && links < mostLinks) {
    const Resolved &end = resolve(joinPath(parent.path, *target), links + 1);
    result.path = end.path;
    result.kind = end.kind;
    llvm::append_range(result.watched, end.watched);
  }
  return result;
}

std::string PathResolver::inResolvedFolder(StringRef path) {
  const auto [folder, name] = path.rsplit('/');
  return joinPath(resolve(folder).path, name);
}

std::optional<std::string> linkTargetOf(const std::string &path) {
  std::error_code notALink;
  const auto target = std::filesystem::read_symlink(path, notALink);
  return notALink ? std::nullopt : std::optional(target.string());
}

} // namespace cuspill
