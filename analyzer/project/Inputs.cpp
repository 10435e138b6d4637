#include "project/Inputs.h"

#include "project/ConfigTree.h"
#include "project/RecordedBuild.h"
#include "support/Log.h"

#include <algorithm>

namespace cuspill {
namespace {

void findBuild(const ProjectContext &context, const Selection &selection, Inputs &inputs) {
  const std::string first = inputs.paths.empty() ? currentFolder() : inputs.paths.front();
  const std::string folder = isFolder(first) ? first : parentOf(first);
  Remarks unreported; // A damaged configuration is reported later, with the files that it stops.
  const auto config = ConfigTree(inputs.root, context.settings.checkNames, unreported)
                          .configFor(joinPath(folder, configFileName));
  if (config != nullptr)
    inputs.configuredBaseline = config->baseline;
  if (!selection.database.path.empty() || selection.overrides.flags)
    return;
  const bool configured = config != nullptr && !config->build.empty();
  inputs.databaseOrigin = configured ? DatabaseOrigin::Configured : DatabaseOrigin::Found;
  inputs.databasePath = configured ? config->build : findDatabase(folder, inputs.root).value_or("");
}

/// Reads the recorded database, and drops entries that are stale or outside the root. It may have
/// been recorded for a distant ancestor folder that holds other projects.
void readRecordedBuild(const ProjectContext &context, Inputs &inputs) {
  const auto path = findRecordedDatabase(inputs.paths.front(), context.settings.cacheFolder);
  if (!path)
    return;
  inputs.database = valueOrLog(context.databases.read(*path), "ignoring the recorded build")
                        .value_or(std::vector<DatabaseEntry>());
  llvm::erase_if(inputs.database, [&](const DatabaseEntry &entry) {
    return !isCurrent(entry) || !isWithin(entry.file, inputs.root);
  });
  if (inputs.database.empty())
    return;
  inputs.databaseOrigin = DatabaseOrigin::Recorded;
  inputs.databasePath = *path;
}

void readBuild(const ProjectContext &context, Inputs &inputs) {
  if (auto entries = context.databases.read(inputs.databasePath))
    inputs.database = std::move(*entries);
  else
    inputs.databaseFailure = llvm::toString(entries.takeError());

  // Sources generated in the build folder do not indicate the project's root, so they count only if
  // there are no others.
  Strings files = inputs.paths;
  Strings inBuild;
  for (const DatabaseEntry &entry : inputs.database)
    if (inputs.paths.empty())
      (isWithin(entry.file, resolvePath(inputs.databasePath)) ? inBuild : files)
          .push_back(entry.file);
  if (files.empty())
    files = std::move(inBuild);
  if (!files.empty())
    inputs.root = rootFor(files);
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

Inputs readInputs(const ProjectContext &context, const Selection &selection,
                  const Snapshot &snapshot) {
  Inputs inputs{.databasePath = selection.database.path,
                .databaseOrigin = selection.database.origin};
  for (const std::string &path : selection.paths)
    inputs.paths.push_back(resolveFolderOf(path));
  if (inputs.paths.empty() && inputs.databasePath.empty())
    inputs.paths.push_back(currentFolder());
  inputs.root = rootFor(inputs.paths);
  findBuild(context, selection, inputs);
  inputs.databasePath = untranslated(inputs.databasePath);
  if (!inputs.databasePath.empty())
    readBuild(context, inputs);
  else if (!selection.overrides.flags && !inputs.paths.empty())
    readRecordedBuild(context, inputs);
  inputs.workTree = inputs.root;
  if (!snapshot.copy.empty())
    moveTo(snapshot.copy, inputs);
  return inputs;
}

std::string rootFor(const Strings &inputs) {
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

} // namespace cuspill
