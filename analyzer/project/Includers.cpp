#include "project/Includers.h"

#include "project/IncludeScan.h"
#include "support/FileKinds.h"
#include "support/Log.h"

namespace cuspill {
namespace {

std::vector<DatabaseEntry> allSources(const Inputs &inputs, const Snapshot &snapshot) {
  if (!inputs.databasePath.empty())
    return inputs.database;
  Strings files;
  if (snapshot.tracked)
    for (const std::string &file : llvm::make_filter_range(*snapshot.tracked, isCudaSource))
      files.push_back(inputs.absolute(file));
  else
    files = filesUnder(inputs.root, isCudaSource).files;
  std::vector<DatabaseEntry> entries;
  for (const std::string &file : files)
    entries.push_back(inputs.standInFor(file));
  return entries;
}

} // namespace

std::vector<Includer> likelyIncluders(const Strings &headers, SelectionMode mode,
                                      const Snapshot &snapshot, Planner &planner) {
  Strings resolved;
  for (const std::string &header : headers)
    resolved.push_back(resolvePath(header));
  IncludeScan scan(snapshot.buffers);
  std::vector<Includer> includers;
  for (const DatabaseEntry &entry : allSources(planner.inputs, snapshot)) {
    const auto config = planner.configs.configFor(entry.file);
    // A commit may have deleted a source that the database still lists.
    if (config == nullptr || config->excludes(entry.file) ||
        (mode == SelectionMode::ChangedFiles && !exists(entry.file)))
      continue;
    const auto command = valueOrLog(planner.commandFor(entry, *config),
                                    "cannot follow the includes of " + entry.file);
    const Reach reach =
        command && exists(entry.file) ? scan.reachOf(*command) : Reach{.complete = false};
    Includer includer{entry};
    for (const std::string &header : resolved)
      if (const auto depth = reach.depthOf(header))
        includer.depth = std::min(includer.depth.value_or(*depth), *depth);
    // Without the build's include paths an #include may not resolve, so match by name as well.
    const auto isNamed = [&](StringRef header) {
      return llvm::any_of(
          includeLinesIn(snapshot.read(entry.file).value_or("")),
          [&](const IncludeLine &line) { return header.ends_with("/" + line.name); });
    };
    if (includer.depth || !reach.complete ||
        (entry.arguments.empty() && llvm::any_of(resolved, isNamed)))
      includers.push_back(std::move(includer));
  }
  return includers;
}

} // namespace cuspill
