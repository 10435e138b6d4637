#include "project/RecordedBuild.h"

#include "support/Cache.h"
#include "support/Files.h"
#include "support/Log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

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

/// Writes the entry over the closing bracket, so that the file stays a compile database.
Error append(const DatabaseEntry &entry, const std::string &path, uint64_t size) {
  constexpr StringRef end = "\n]\n";
  std::error_code error;
  llvm::raw_fd_ostream out(path, error, llvm::sys::fs::CD_OpenExisting);
  if (error)
    return llvm::createFileError(path, error);
  out.seek(size - end.size());
  out << "," << StringRef(printDatabase(entry)).drop_front();
  out.close();
  error = out.error();
  out.clear_error();
  return error ? llvm::createFileError(path, error) : Error::success();
}

/// Keeps the last entry for each compile that still exists.
std::vector<DatabaseEntry> current(std::vector<DatabaseEntry> entries) {
  std::map<Strings, DatabaseEntry> last;
  for (DatabaseEntry &entry : entries) {
    Strings key{entry.file, entry.folder, outputOf(entry)};
    last[std::move(key)] = std::move(entry);
  }
  entries.clear();
  for (DatabaseEntry &entry : llvm::make_second_range(last))
    if (exists(entry.file) && isFolder(entry.folder))
      entries.push_back(std::move(entry));
  return entries;
}

} // namespace

// The file is rewritten, without its outdated entries, each time that its size has
// doubled. A compile therefore costs the same on average, however large the project is.
Error addToRecordedDatabase(const DatabaseEntry &entry, const std::string &cacheFolder) {
  namespace fs = llvm::sys::fs;
  const std::string path = databaseFor(projectOf(entry), cacheFolder);
  if (const std::error_code error = fs::create_directories(parentOf(path)))
    return llvm::createFileError(parentOf(path), error);
  const FolderLock lock(parentOf(path));

  const std::string limitFile = path + ".limit";
  uint64_t limit = 0;
  uint64_t size = 0;
  if (llvm::to_integer(readIfPresent(limitFile).value_or(""), limit) &&
      !fs::file_size(path, size) && limit / 2 <= size && size < limit)
    return append(entry, path, size);

  std::vector<DatabaseEntry> entries;
  if (exists(path))
    entries =
        valueOrLog(readAllEntries(path), "starting the recorded database again").value_or(entries);
  entries.push_back(entry);
  const std::string text = printDatabase(current(std::move(entries)));
  if (Error error = writeAtomically(path, text))
    return error;
  return writeAtomically(limitFile, std::to_string(2 * text.size()));
}

Expected<std::vector<DatabaseEntry>> readRecordedDatabase(const std::string &path,
                                                          DatabaseCache &databases) {
  const FolderLock lock(parentOf(path));
  auto entries = databases.read(path);
  return entries ? current(std::move(*entries)) : std::move(entries);
}

std::optional<std::string> findRecordedDatabase(std::string folder,
                                                const std::string &cacheFolder) {
  for (; !folder.empty() && !cacheFolder.empty(); folder = parentOf(folder))
    if (std::string path = databaseFor(folder, cacheFolder); exists(path))
      return path;
  return std::nullopt;
}

} // namespace cuspill
