#include "project/FindBuilds.h"

#include "project/Database.h"

#include <llvm/ADT/StringSet.h>

namespace cuspill {

std::vector<FoundBuild> findBuilds(llvm::ArrayRef<std::string> files, const std::string &root,
                                   ConfigTree &configs) {
  std::vector<FoundBuild> builds;
  llvm::StringSet<> searched;
  llvm::StringSet<> configured;
  for (const std::string &file : files) {
    std::string folder = parentOf(file);
    if (!configured.insert(folder).second)
      continue;
    if (const auto config = configs.configFor(file); config && !config->build.empty()) {
      if (llvm::none_of(builds, [&](const FoundBuild &build) {
            return build.folder == config->folder && build.database.path == config->build;
          }))
        builds.push_back({{config->build, DatabaseOrigin::Configured}, config->folder});
      continue;
    }
    // The search from a folder that was passed before would end where it did then.
    for (; !folder.empty() && isWithin(folder, root) && searched.insert(folder).second;
         folder = parentOf(folder))
      if (const auto database = databaseIn(folder)) {
        builds.push_back({{*database, DatabaseOrigin::Found}, folder});
        break;
      }
  }
  return builds;
}

} // namespace cuspill
