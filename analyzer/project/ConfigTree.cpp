#include "project/ConfigTree.h"

#include "checks/Rules.h"
#include "support/Files.h"

namespace cuspill {

std::string Project::rootFor(const Strings &inputs) {
  std::string here = currentFolder();
  const auto holds = [&](StringRef folder) {
    return [folder](StringRef input) { return isWithin(input, folder); };
  };
  if (auto repository = findFolderUpward(here, ".git"))
    if (inputs.empty() || llvm::any_of(inputs, holds(*repository)))
      return *repository;
  if (inputs.empty())
    return here;
  std::string shared = isFolder(inputs.front()) ? inputs.front() : parentOf(inputs.front());
  while (!llvm::all_of(inputs, holds(shared)))
    shared = parentOf(shared);
  for (const char *marker : {".git", configFileName})
    if (auto folder = findFolderUpward(shared, marker))
      return *folder;
  return isWithin(shared, here) || shared == "/" ? here : shared;
}

std::string Project::relative(StringRef path) const { return relativeTo(path, rootFolder); }
std::string Project::absolute(StringRef path) const { return joinPath(rootFolder, path); }

const Config *Project::configFor(StringRef file) {
  const auto [entry, added] = configs.try_emplace(parentOf(absolute(file)), Config{});
  std::optional<Config> &config = entry->second;
  if (const auto folder = added ? findFolderUpward(entry->first, configFileName) : std::nullopt) {
    const std::string path = joinPath(*folder, configFileName);
    if (auto read = readConfig(path, ruleNames())) {
      config = std::move(*read);
    } else {
      addProblem(path, Problem::Step::Input, llvm::toString(read.takeError()));
      config.reset();
    }
  }
  if (!config)
    return nullptr;
  for (const auto &[threshold, value] : thresholds)
    config->thresholds.*threshold = value;
  return &*config;
}

bool Project::excludes(StringRef source, StringRef path) {
  const Config *config = configFor(source);
  return config != nullptr && config->excludes(absolute(path));
}

void Project::addProblem(StringRef file, Problem::Step step, std::string message, bool fatal) {
  // The same input gives the same report in every checkout.
  if (rootFolder != "/")
    message = replaceAll(message, rootFolder + "/", "");
  problems.insert({relative(file), step, std::move(message), fatal});
}

void Project::addNotice(const std::string &notice) {
  if (!llvm::is_contained(notices, notice))
    notices.push_back(notice);
}

} // namespace cuspill
