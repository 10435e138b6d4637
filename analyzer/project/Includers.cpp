#include "project/Includers.h"

#include "project/IncludeScan.h"
#include "support/FileKinds.h"
#include "support/Log.h"

#include <llvm/ADT/DenseMap.h>

namespace cuspill {

namespace {

std::vector<DatabaseEntry> sourcesWithoutBuild(const Inputs &inputs, const Selection &selection) {
  std::vector<DatabaseEntry> entries;
  if (inputs.hasBuildFor(inputs.root))
    return entries;
  for (const std::string &file : selection.trackedSources
                                     ? *selection.trackedSources
                                     : filesUnder(inputs.root, isCudaSource).files)
    if (isCudaSource(file) && !inputs.hasBuildFor(file) && !inputs.lists(file))
      entries.push_back(inputs.standInFor(file));
  return entries;
}

class IncluderSearch {
public:
  IncluderSearch(const Strings &paths, SelectionMode mode, llvm::ArrayRef<Buffer> buffers,
                 Planner &planner)
      : paths(withLinkTargets(paths, mode)), mode(mode), buffers(buffers), planner(planner),
        resolver(this->paths), anyCode(!llvm::all_of(paths, isSurelyNotCode)) {
    for (const std::string &path : paths)
      if (mode == SelectionMode::ChangedFiles && fileNameOf(path) == configFileName)
        configuredFolders.push_back(parentOf(path));
  }

  /// The entry must outlive the search.
  void add(const DatabaseEntry &entry) {
    const auto config = planner.configs.configFor(entry.file);
    if (config == nullptr)
      return;
    const auto command = valueOrLog(planner.sharedCommandFor(entry, config),
                                    "cannot follow the includes of " + entry.file);
    if (!command) {
      if (anyCode)
        found.push_back({entry});
      return;
    }
    const auto [known, added] = groupOfCommand.try_emplace(*command);
    if (added)
      known->second = {
          groupFor(**command, entry),
          llvm::any_of((*command)->optionsFiles, [&](auto &f) { return isWatched(f); })};
    const bool reconfigured = llvm::any_of(configuredFolders, [&](StringRef folder) {
      return isWithin(entry.file, folder) && isWithin(folder, config->folder);
    });
    if (!known->second.readsWatchedOptions && !reconfigured)
      groups[known->second.group].entries.push_back(&entry);
    else
      found.push_back({entry, std::nullopt, /*certain=*/true});
  }

  std::vector<Includer> finish() {
    for (const Group &group : groups)
      search(group);
    return std::move(found);
  }

private:
  /// Entries with one search path.
  struct Group {
    const CompileCommand *command = nullptr;
    bool hidesSystemHeader = false;
    std::vector<const DatabaseEntry *> entries;
  };
  struct CommandFacts {
    size_t group = 0;
    bool readsWatchedOptions = false;
  };

  static Strings withLinkTargets(Strings paths, SelectionMode mode) {
    for (size_t at = 0, count = paths.size(); mode != SelectionMode::ChangedFiles && at < count;
         ++at)
      if (linkTargetOf(paths[at]))
        paths.push_back(resolvePath(paths[at]));
    return paths;
  }

  bool isWatched(StringRef path) {
    const PathResolver::Resolved &resolved = resolver.resolve(path);
    return llvm::any_of(resolved.watched, [&](unsigned at) {
      return resolver.watchesPathToFile(at) || resolved.kind == PathResolver::Kind::File ||
             mode == SelectionMode::ChangedFiles;
    });
  }

  size_t groupFor(const CompileCommand &command, const DatabaseEntry &entry) {
    Strings key{command.compiler};
    for (const PathOption &option : command.paths)
      llvm::append_values(key, option.flag, option.spelling,
                          option.flag == "-include" ? command.folder : "");
    const auto [known, added] = groupOfSearchPath.try_emplace(std::move(key), groups.size());
    if (added)
      groups.push_back({&command, hidesSystemHeader(command, entry)});
    return known->second;
  }

  /// The scan skips the toolchain's headers, so it would miss a file that only they include.
  bool hidesSystemHeader(const CompileCommand &command, const DatabaseEntry &entry) {
    Strings names;
    for (const PathOption &option : command.paths)
      for (const std::string &path : paths)
        if (option.flag != "-include" && isWithin(path, option.path) && !isSurelyNotCode(path))
          names.push_back(path == option.path ? "" : relativeTo(path, option.path));
    if (names.empty())
      return false;
    const auto jobs =
        valueOrLog(planner.sharedJobsFor(entry, planner.configs.configFor(entry.file)),
                   "cannot ask for the system's headers");
    return jobs && llvm::any_of(names, [&](const std::string &name) {
             const Toolchain &toolchain = jobs->front().toolchain;
             return llvm::any_of(llvm::concat<const std::string>(toolchain.includeFolders,
                                                                 toolchain.hostIncludeFolders),
                                 [&](StringRef folder) {
                                   return resolver.resolve(joinPath(folder, name)).kind !=
                                          PathResolver::Kind::Missing;
                                 });
           });
  }

  /// Without the build's include paths an #include may not resolve, so its name counts as well.
  bool namesOneOfThem(const DatabaseEntry &entry) const {
    return entry.arguments.empty() &&
           llvm::any_of(includeLinesIn(currentBytes(buffers, entry.file).value_or("")),
                        [&](const IncludeLine &line) {
                          return llvm::any_of(paths, [&](StringRef path) {
                            return path.ends_with("/" + line.name);
                          });
                        });
  }

  void search(const Group &group) {
    IncludeScan scan(*group.command, resolver, buffers, [&](auto candidates, auto) {
      return llvm::any_of(candidates, [&](auto &candidate) { return isWatched(candidate.path); });
    });
    std::vector<size_t> numbers;
    for (const DatabaseEntry *entry : group.entries)
      if (!interrupted())
        numbers.push_back(scan.add(entry->file));
    const std::vector<unsigned> depths = scan.distancesToMarked();
    const std::vector<unsigned> computed = scan.distancesToComputed();
    for (const auto [number, entry] : llvm::zip_first(numbers, group.entries)) {
      const bool missing = mode != SelectionMode::ChangedFiles &&
                           resolver.resolve(entry->file).kind == PathResolver::Kind::Missing;
      if (depths[number] != 0 || isWatched(entry->file))
        found.push_back({*entry, depths[number]});
      else if (namesOneOfThem(*entry))
        found.push_back({.entry = *entry, .byName = true});
      else if (missing || group.hidesSystemHeader || (anyCode && computed[number] != 0))
        found.push_back({*entry});
    }
  }

  const Strings paths;
  const SelectionMode mode;
  llvm::ArrayRef<Buffer> buffers;
  Planner &planner;
  PathResolver resolver;
  /// Whether a macro could name one of the paths.
  const bool anyCode;
  Strings configuredFolders;
  std::vector<Group> groups;
  std::map<Strings, size_t> groupOfSearchPath;
  llvm::DenseMap<const CompileCommand *, CommandFacts> groupOfCommand;
  std::vector<Includer> found;
};

} // namespace

std::vector<Includer> likelyIncluders(const Strings &paths, const Selection &selection,
                                      llvm::ArrayRef<Buffer> buffers, Planner &planner) {
  const PhaseTimer timer("scanning #include lines");
  const std::vector<DatabaseEntry> unbuilt = sourcesWithoutBuild(planner.inputs, selection);
  IncluderSearch search(paths, selection.mode, buffers, planner);
  for (const DatabaseEntry &entry :
       llvm::concat<const DatabaseEntry>(planner.inputs.database(), unbuilt))
    search.add(entry);
  return search.finish();
}

} // namespace cuspill
