#include "model/Location.h"

#include "support/Files.h"

#include <algorithm>

namespace cuspill {

namespace {

constexpr StringRef rootMark = "<root>";
constexpr StringRef mirrorMark = "<mirror>";

} // namespace

void keepDistinctLines(std::vector<Location> &locations) {
  llvm::erase_if(locations, [](const Location &location) { return !location.known(); });
  std::ranges::sort(locations, {}, [](const Location &at) { return std::tie(at.library, at); });
  locations.erase(llvm::unique(locations, std::mem_fn(&Location::sameLine)), locations.end());
}

Location PathContext::locate(StringRef path) const {
  const std::string resolved = real(resolveFolderOf(path, folder));
  const std::string project = real(root);
  // A project may list its own tree with -isystem, or be checked out under /usr/include.
  const bool library = llvm::any_of(libraryFolders, [&](const std::string &libraryFolder) {
    return isWithin(resolved, libraryFolder) &&
           !(isWithin(resolved, project) && isWithin(project, libraryFolder));
  });
  return {.file = relativeTo(resolved, project), .library = library};
}

std::string PathContext::real(StringRef path) const {
  return mirror.empty() ? path.str() : rebased(path, mirror, "");
}

std::string PathContext::withoutMirror(StringRef text) const {
  return mirror.empty() ? text.str() : replaceAll(text, mirror, "");
}

std::string PathContext::portable(StringRef text) const {
  const std::string marked = replaceAll(text, root, rootMark);
  return mirror.empty() ? marked : replaceAll(marked, mirror, mirrorMark);
}

std::string PathContext::local(StringRef text) const {
  return replaceAll(replaceAll(text, rootMark, root), mirrorMark, mirror);
}

} // namespace cuspill
