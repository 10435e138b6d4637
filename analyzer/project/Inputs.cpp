#include "project/Inputs.h"

#include "project/FindBuilds.h"
#include "project/RecordedBuild.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "support/PathResolver.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <numeric>

namespace cuspill {
namespace {

/// A name in the folder stands for the folder.
std::string fileFor(const std::string &path) {
  return isFolder(path) ? joinPath(path, configFileName) : path;
}

std::vector<FoundBuild> buildsFor(const Selection &selection, const Inputs &inputs,
                                  BuildSearch search, ConfigTree &configs) {
  if (search == BuildSearch::First)
    return findBuilds(fileFor(inputs.paths.front()), inputs.root, configs);
  Strings files;
  llvm::transform(inputs.paths, std::back_inserter(files), fileFor);
  if (selection.trackedSources) { // Any build may read a file that a commit changes.
    llvm::append_range(files, *selection.trackedSources);
    return findBuilds(files, inputs.root, configs);
  }
  std::set<std::string> searched;
  for (const std::string &path : inputs.paths)
    if (!isSource(path) && findBuilds(fileFor(path), inputs.root, configs).empty())
      searched.insert(isFolder(path) ? path : inputs.root);
  for (const std::string &folder : searched)
    llvm::append_range(files, filesUnder(folder, isSource).files);
  return findBuilds(files, inputs.root, configs);
}

/// The recorded database may be for a distant ancestor folder that holds other projects too.
void readRecordedBuild(const ProjectContext &context, const std::string &path, Inputs &inputs) {
  auto entries =
      valueOrLog(readRecordedDatabase(path, context.databases), "ignoring the recorded build")
          .value_or(std::vector<DatabaseEntry>());
  llvm::erase_if(entries, [&](const DatabaseEntry &e) { return !isWithin(e.file, inputs.root); });
  if (entries.empty())
    return;
  inputs.setDatabase(std::move(entries));
  inputs.builtFolders.clear();
  inputs.databaseOrigin = DatabaseOrigin::Recorded;
  inputs.databasePath = path;
}

/// A source that several builds list takes the commands of the deepest.
void readBuilds(const ProjectContext &context, std::vector<FoundBuild> builds, Inputs &inputs) {
  for (FoundBuild &build : builds)
    build.database.path = untranslated(build.database.path);
  llvm::erase_if(builds, [](const FoundBuild &build) { return build.database.path.empty(); });
  if (builds.empty())
    return;
  inputs.databasePath = builds.front().database.path;
  inputs.databaseOrigin = builds.front().database.origin;
  std::ranges::stable_sort(builds, std::greater(), &FoundBuild::folder);
  std::vector<DatabaseEntry> all;
  for (const auto &[database, folder] : builds) {
    auto entries = context.databases.read(database.path);
    if (!entries) {
      inputs.databasePath = database.path;
      inputs.databaseFailure = llvm::toString(entries.takeError());
      return;
    }
    if (!folder.empty())
      inputs.builtFolders.push_back(folder);
    llvm::StringSet<> listed;
    listed.insert_range(llvm::map_range(all, std::mem_fn(&DatabaseEntry::file)));
    for (DatabaseEntry &entry : *entries)
      if (!listed.contains(entry.file))
        all.push_back(std::move(entry));
  }
  inputs.setDatabase(std::move(all));
}

/// Sources that are generated in the build folder do not indicate the project's root, so they count
/// only if there are no others.
Strings sourcesOf(const Inputs &inputs) {
  const std::string build = resolvePath(inputs.databasePath);
  Strings files;
  Strings generated;
  for (const DatabaseEntry &entry : inputs.database())
    (isWithin(entry.file, build) ? generated : files).push_back(entry.file);
  return files.empty() ? generated : files;
}

} // namespace

void Inputs::setDatabase(std::vector<DatabaseEntry> all) {
  entries = std::move(all);
  byFile.resize(entries.size());
  std::iota(byFile.begin(), byFile.end(), 0);
  std::ranges::sort(byFile, {}, [&](size_t at) -> StringRef { return entries[at].file; });
  byLinkTarget.reset();
}

bool Inputs::covers(StringRef path) const {
  return paths.empty() ||
         llvm::any_of(paths, [&](StringRef named) { return isWithin(path, named); });
}

bool Inputs::hasBuildFor(StringRef file) const {
  return !databasePath.empty() &&
         (builtFolders.empty() ||
          llvm::any_of(builtFolders, [&](StringRef folder) { return isWithin(file, folder); }));
}

std::vector<size_t> Inputs::positionsUnder(StringRef path) const {
  const auto fileAt = [&](size_t at) -> StringRef { return entries[at].file; };
  std::vector<size_t> positions;
  for (auto at = std::ranges::lower_bound(byFile, path, {}, fileAt);
       at != byFile.end() && fileAt(*at).starts_with(path); ++at)
    if (isWithin(fileAt(*at), path))
      positions.push_back(*at);
  llvm::sort(positions);
  return positions;
}

std::vector<DatabaseEntry> Inputs::entriesFor(const std::string &path) const {
  const std::string resolved = resolvePath(path);
  std::vector<size_t> positions = positionsUnder(path);
  if (positions.empty())
    positions = positionsUnder(resolved);
  if (positions.empty() && isSource(path)) {
    if (!byLinkTarget) {
      byLinkTarget.emplace();
      for (const auto [at, entry] : llvm::enumerate(entries))
        if (linkTargetOf(entry.file))
          byLinkTarget->emplace(resolvePath(entry.file), at);
    }
    for (auto [link, end] = byLinkTarget->equal_range(resolved); link != end; ++link)
      positions.push_back(link->second);
  }
  std::vector<DatabaseEntry> found;
  for (const size_t at : positions)
    found.push_back(entries[at]);
  return found;
}

const DatabaseEntry *Inputs::neighbourOf(StringRef file) const {
  const auto nearness = [&](size_t at) {
    return std::pair(parentOf(entries[at].file) == parentOf(file),
                     std::ranges::mismatch(file, entries[at].file).in1 - file.begin());
  };
  for (std::string folder = parentOf(file); !folder.empty() && hasBuildFor(file);
       folder = parentOf(folder))
    if (const std::vector<size_t> near = positionsUnder(folder); !near.empty())
      return &entries[std::ranges::max(near, {}, nearness)];
  return nullptr;
}

bool Inputs::mayBeCuda(StringRef file) const {
  if (isCudaSource(file) || !isSource(file))
    return isCudaSource(file);
  const DatabaseEntry *neighbour = neighbourOf(file);
  return neighbour != nullptr && !isCudaSource(neighbour->file) &&
         llvm::sys::path::extension(neighbour->file) == llvm::sys::path::extension(file);
}

DatabaseEntry Inputs::standInFor(const std::string &file) const {
  const DatabaseEntry *neighbour = neighbourOf(file);
  DatabaseEntry entry = neighbour ? *neighbour : DatabaseEntry{.folder = currentFolder()};
  entry.file = file;
  return entry;
}

Inputs readInputs(const ProjectContext &context, const Selection &selection,
                  const Snapshot &snapshot, BuildSearch search) {
  Inputs inputs;
  PathResolver resolver;
  for (const std::string &path : selection.paths) // A commit may change a link itself.
    inputs.paths.push_back(selection.mode == SelectionMode::ChangedFiles
                               ? resolver.inResolvedFolder(path)
                               : resolveFolderOf(path));
  const DatabaseChoice &named = selection.database;
  if (inputs.paths.empty() && named.path.empty())
    inputs.paths.push_back(currentFolder());
  inputs.root = rootFor(inputs.paths);

  Remarks unreported; // A damaged configuration is reported later, with the files that it stops.
  ConfigTree configs(inputs.root, snapshot, context.settings.checkNames, unreported);
  if (const auto config =
          configs.configFor(fileFor(inputs.paths.empty() ? currentFolder() : inputs.paths.front())))
    inputs.configuredBaseline = config->baseline;

  if (named.origin == DatabaseOrigin::Recorded)
    readRecordedBuild(context, named.path, inputs);
  else if (!named.path.empty())
    readBuilds(context, {{named}}, inputs);
  else if (!selection.overrides.flags)
    readBuilds(context, buildsFor(selection, inputs, search, configs), inputs);
  // A database that was merely found may be for the host's sources alone.
  const bool foundNoCuda = inputs.databaseOrigin == DatabaseOrigin::Found &&
                           inputs.databaseFailure.empty() && inputs.database().empty();
  if ((inputs.databasePath.empty() || foundNoCuda) && !selection.overrides.flags &&
      !inputs.paths.empty())
    if (const auto path = findRecordedDatabase(inputs.paths.front(), context.settings.cacheFolder))
      readRecordedBuild(context, *path, inputs);
  if (inputs.paths.empty() && !inputs.database().empty())
    inputs.root = rootFor(sourcesOf(inputs));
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
