#include "support/PipPackages.h"

#include "support/Files.h"

#include <llvm/Support/Program.h>

#include <cstdlib>
#include <filesystem>
#include <set>

namespace cuspill {
namespace {

/// In descending order. A folder that is missing has none.
Strings entriesOf(const std::string &folder, StringRef prefix) {
  std::set<std::string, std::greater<>> paths;
  std::error_code absent;
  for (std::filesystem::directory_iterator entry(folder, absent), end; !absent && entry != end;
       entry.increment(absent))
    if (StringRef(entry->path().filename().native()).starts_with(prefix))
      paths.insert(entry->path());
  return {paths.begin(), paths.end()};
}

} // namespace

Strings nvidiaPipFolders() {
  Strings prefixes{parentOf(parentOf(resolvePath("/proc/self/exe")))};
  for (const char *variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (const char *prefix = std::getenv(variable))
      prefixes.emplace_back(prefix);
  if (const auto python = llvm::sys::findProgramByName("python3");
      python && python->starts_with('/'))
    prefixes.push_back(parentOf(parentOf(*python)));
  if (const char *home = std::getenv("HOME"))
    prefixes.push_back(joinPath(home, ".local"));

  Strings folders;
  for (const std::string &prefix : prefixes) {
    Strings sites{prefix}; // as `pip install --target` leaves it
    for (const std::string &python : entriesOf(joinPath(prefix, "lib"), "python3"))
      llvm::append_values(sites, joinPath(python, "site-packages"),
                          joinPath(python, "dist-packages"));
    for (const std::string &site : sites)
      for (std::string &folder : entriesOf(joinPath(site, "nvidia"), "cu"))
        if (!llvm::is_contained(folders, folder))
          folders.push_back(std::move(folder));
  }
  return folders;
}

} // namespace cuspill
