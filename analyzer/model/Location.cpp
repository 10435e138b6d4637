#include "model/Location.h"

#include "support/Files.h"

#include <algorithm>

namespace cuspill {

void keepDistinctLines(std::vector<Location> &locations) {
  llvm::erase_if(locations, [](const Location &location) { return !location.known(); });
  std::ranges::sort(locations, {}, [](const Location &at) { return std::tie(at.library, at); });
  locations.erase(llvm::unique(locations, std::mem_fn(&Location::sameLine)), locations.end());
}

Location PathContext::locate(StringRef path) const {
  const std::string resolved = resolveFolderOf(path, folder);
  // A project may list its own tree with -isystem, or be checked out under /usr/include.
  const bool library = llvm::any_of(libraryFolders, [&](const std::string &libraryFolder) {
    return isWithin(resolved, libraryFolder) &&
           !(isWithin(resolved, root) && isWithin(root, libraryFolder));
  });
  return {.file = relativeTo(resolved, root), .library = library};
}

} // namespace cuspill
