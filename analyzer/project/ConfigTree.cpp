#include "project/ConfigTree.h"

#include "project/ConfigFile.h"
#include "support/Files.h"
#include "support/Log.h"

namespace cuspill {

std::shared_ptr<const Config> ConfigTree::load(const std::string &folder) {
  Config config;
  if (!folder.empty()) {
    const std::string path = joinPath(folder, configFileName);
    if (!exists(snapshot.pathTo(path)))
      return configIn(parentOf(folder));
    auto read = readConfig(snapshot.pathTo(path), checkNames, folder);
    if (!read) {
      // Some callers discard their remarks, so the log has it too.
      const std::string reason =
          replaceAll(llvm::toString(read.takeError()), snapshot.pathTo(path), path);
      vlog("cannot use a configuration: {0}", reason);
      remarks.addProblem(path, Problem::Step::Input, reason);
      return nullptr;
    }
    config = std::move(*read);
  }
  for (const auto &[threshold, value] : thresholds)
    config.thresholds.*threshold = value;
  return std::make_shared<const Config>(std::move(config));
}

std::shared_ptr<const Config> ConfigTree::configFor(StringRef file) {
  return configIn(parentOf(joinPath(root, file)));
}

std::shared_ptr<const Config> ConfigTree::configIn(const std::string &folder) {
  const auto [entry, added] = byFolder.try_emplace(folder);
  if (added)
    entry->second = load(entry->first);
  return entry->second;
}

bool ConfigTree::excludes(StringRef source, StringRef path) {
  const auto config = configFor(source);
  return config != nullptr && config->excludes(joinPath(root, path));
}

} // namespace cuspill
