#include "project/RecordedBuild.h"

#include "support/Cache.h"
#include "support/Files.h"
#include "support/Log.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include <unistd.h>

namespace cuspill {

namespace {

std::string databaseFor(const std::string &project, const std::string &cacheFolder) {
  return joinPath(cacheFolder, formatted("builds/{0}/{1}", digest({project}), databaseName));
}

/// The repository, or else the folder that holds both the source and the build.
std::string projectOf(const DatabaseEntry &entry) {
  if (auto repository = findFolderUpward(parentOf(entry.file), ".git"))
    return *repository;
  std::string folder = entry.folder;
  while (!isWithin(entry.file, folder))
    folder = parentOf(folder);
  return folder;
}

std::string outputOf(const DatabaseEntry &entry) {
  const auto flag = llvm::find(entry.arguments, "-o");
  return entry.arguments.end() - flag > 1 ? flag[1] : "";
}

} // namespace

Error addToRecordedDatabase(const DatabaseEntry &entry, const std::string &cacheFolder) {
  namespace fs = llvm::sys::fs;
  const std::string path = databaseFor(projectOf(entry), cacheFolder);
  int lock = -1;
  if (const std::error_code error = fs::create_directories(parentOf(path)))
    return llvm::createFileError(parentOf(path), error);
  if (const std::error_code error = fs::openFileForWrite(path + ".lock", lock))
    return llvm::createFileError(path + ".lock", error);
  const llvm::scope_exit release([&] { close(lock); });
  if (const std::error_code error = fs::lockFile(lock))
    return llvm::createFileError(path + ".lock", error);

  std::vector<DatabaseEntry> entries;
  if (exists(path))
    entries =
        valueOrLog(readAllEntries(path), "starting the recorded database again").value_or(entries);
  const auto keyOf = [](const DatabaseEntry &each) {
    return std::tuple(each.file, each.folder, outputOf(each));
  };
  llvm::erase_if(entries,
                 [&](auto &other) { return keyOf(other) == keyOf(entry) || !isCurrent(other); });
  entries.push_back(entry);
  std::ranges::sort(entries, {}, keyOf);
  return writeAtomically(path, printDatabase(entries));
}

std::optional<std::string> findRecordedDatabase(std::string folder,
                                                const std::string &cacheFolder) {
  for (; !folder.empty() && !cacheFolder.empty(); folder = parentOf(folder))
    if (std::string path = databaseFor(folder, cacheFolder); exists(path))
      return path;
  return std::nullopt;
}

bool isCurrent(const DatabaseEntry &entry) { return exists(entry.file) && isFolder(entry.folder); }

} // namespace cuspill
