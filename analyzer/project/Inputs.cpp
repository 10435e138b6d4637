#include "project/Inputs.h"

#include "compile/BuildInterceptor.h"
#include "project/ConfigTree.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <unistd.h>

namespace cuspill {
namespace {

/// What is wrong with the configuration is reported later, with the files that it stops.
void findBuild(const RunOptions &options, Inputs &inputs) {
  const std::string first = inputs.paths.empty() ? currentFolder() : inputs.paths.front();
  const std::string folder = isFolder(first) ? first : parentOf(first);
  Project project(inputs.root);
  const Config *config = project.configFor(joinPath(folder, configFileName));
  if (config != nullptr)
    inputs.configuredBaseline = config->baseline;
  if (!options.database.empty() || options.flags)
    return;
  inputs.databaseConfigured = config != nullptr && !config->build.empty();
  inputs.databasePath =
      inputs.databaseConfigured ? config->build : findDatabase(folder, inputs.root).value_or("");
}

/// The record may be of a folder far above, with other projects in it, and of builds that are gone.
void readRecordedBuild(const RunOptions &options, Inputs &inputs) {
  const auto path = findRecordedDatabase(inputs.paths.front(), options.cacheFolder);
  if (!path)
    return;
  inputs.database =
      llvm::expectedToOptional(readDatabase(*path)).value_or(std::vector<DatabaseEntry>());
  llvm::erase_if(inputs.database, [&](const DatabaseEntry &entry) {
    return !isCurrent(entry) || !isWithin(entry.file, inputs.root);
  });
  inputs.recorded = !inputs.database.empty();
  inputs.databasePath = inputs.recorded ? *path : "";
}

void readBuild(Inputs &inputs) {
  if (auto entries = readDatabase(inputs.databasePath))
    inputs.database = std::move(*entries);
  else
    inputs.databaseFailure = llvm::toString(entries.takeError());

  // Sources that the build generates say nothing of where the project is, unless the database lies
  // among all of them.
  Strings files = inputs.paths;
  Strings inBuild;
  for (const DatabaseEntry &entry : inputs.database)
    if (inputs.paths.empty())
      (isWithin(entry.file, resolvePath(inputs.databasePath)) ? inBuild : files)
          .push_back(entry.file);
  if (files.empty())
    files = std::move(inBuild);
  if (!files.empty())
    inputs.root = Project::rootFor(files);
}

void moveTo(const std::string &copy, Inputs &inputs) {
  for (std::string &path : inputs.paths)
    path = rebased(path, inputs.root, copy);
  for (DatabaseEntry &entry : inputs.database)
    entry.file = rebased(entry.file, inputs.root, copy);
  inputs.configuredBaseline = rebased(inputs.configuredBaseline, inputs.root, copy);
  inputs.root = copy;
}

} // namespace

bool Inputs::covers(StringRef path) const {
  return paths.empty() ||
         llvm::any_of(paths, [&](StringRef named) { return isWithin(path, named); });
}

std::vector<DatabaseEntry> Inputs::entriesFor(const std::string &path) const {
  const std::string resolved = resolvePath(path);
  std::vector<DatabaseEntry> entries;
  llvm::copy_if(database, std::back_inserter(entries), [&](const DatabaseEntry &entry) {
    return isWithin(entry.file, path) || resolvePath(entry.file) == resolved;
  });
  return entries;
}

const DatabaseEntry *Inputs::neighbourOf(StringRef file) const {
  const auto nearness = [&](const DatabaseEntry &entry) {
    return std::pair(parentOf(entry.file) == parentOf(file),
                     std::ranges::mismatch(file, entry.file).in1 - file.begin());
  };
  return database.empty() ? nullptr : &*std::ranges::max_element(database, {}, nearness);
}

DatabaseEntry Inputs::standInFor(const std::string &file) const {
  const DatabaseEntry *neighbour = neighbourOf(file);
  DatabaseEntry entry = neighbour ? *neighbour : DatabaseEntry{.folder = currentFolder()};
  entry.file = file;
  return entry;
}

Inputs readInputs(const RunOptions &options) {
  Inputs inputs{.databasePath = options.database,
                .databaseNamed = !options.database.empty() && !options.borrowFlags,
                .databaseConfigured = options.databaseConfigured};
  for (const std::string &path : options.paths)
    inputs.paths.push_back(resolveFolderOf(path));
  if (inputs.paths.empty() && options.database.empty())
    inputs.paths.push_back(currentFolder());
  inputs.root = Project::rootFor(inputs.paths);
  findBuild(options, inputs);
  inputs.databasePath = untranslated(inputs.databasePath);
  if (!inputs.databasePath.empty())
    readBuild(inputs);
  else if (!options.flags && !inputs.paths.empty())
    readRecordedBuild(options, inputs);
  inputs.workTree = inputs.root;
  if (!options.copy.empty())
    moveTo(options.copy, inputs);
  return inputs;
}

bool isHeader(StringRef path) {
  return llvm::is_contained({".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl", ".inc", ".ipp", ".tcc"},
                            llvm::sys::path::extension(path).lower());
}

bool isSource(StringRef path) {
  return llvm::is_contained({".cu", ".cpp", ".cc", ".cxx"},
                            llvm::sys::path::extension(path).lower());
}

bool isCudaSource(StringRef path) { return path.ends_with(".cu"); }

FolderListing filesUnder(const std::string &folder, bool (*wanted)(StringRef)) {
  const auto isClosed = [](const std::string &path) {
    return access(path.c_str(), R_OK | X_OK) != 0;
  };
  if (isClosed(folder))
    return {.closed = {folder}};
  FolderListing listing;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false),
       end;
       entry != end; entry.increment(error)) {
    const std::string &path = entry->path();
    if (!isFolder(path)) {
      if (wanted(path))
        listing.files.push_back(path);
    } else if (fileNameOf(path).starts_with(".") ||
               llvm::any_of(std::array{"CMakeCache.txt", "meson-info", "conda-meta", "pyvenv.cfg"},
                            [&](StringRef mark) { return exists(joinPath(path, mark)); })) {
      entry.no_push();
    } else if (!isWithin(resolvePath(path), folder)) {
      listing.links.push_back(path);
    } else if (isClosed(path)) {
      listing.closed.push_back(path);
      entry.no_push();
    }
  }
  llvm::sort(listing.files);
  llvm::sort(listing.links);
  llvm::sort(listing.closed);
  return listing;
}

} // namespace cuspill
