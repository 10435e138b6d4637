#include "project/Includers.h"

#include "compile/Compile.h"
#include "project/IncludeScan.h"

namespace cuspill {
namespace {

std::vector<DatabaseEntry> allSources(const Inputs &inputs, const RunOptions &options,
                                      const Project &project) {
  if (!inputs.databasePath.empty())
    return inputs.database;
  Strings files;
  if (options.knownFiles)
    for (const std::string &file : llvm::make_filter_range(*options.knownFiles, isCudaSource))
      files.push_back(project.absolute(file));
  else
    files = filesUnder(project.root(), isCudaSource).files;
  std::vector<DatabaseEntry> entries;
  for (const std::string &file : files)
    entries.push_back(inputs.standInFor(file));
  return entries;
}

} // namespace

std::vector<Includer> likelyIncluders(const Strings &headers, const Inputs &inputs,
                                      const RunOptions &options, Project &project,
                                      const Planner &planner) {
  Strings resolved;
  for (const std::string &header : headers)
    resolved.push_back(resolvePath(header));
  IncludeScan scan(options.buffers);
  std::vector<Includer> includers;
  for (const DatabaseEntry &entry : allSources(inputs, options, project)) {
    const Config *config = project.configFor(entry.file);
    // A commit may have deleted a source that the database still lists.
    if (config == nullptr || config->excludes(entry.file) ||
        (options.onlyCuda && !exists(entry.file)))
      continue;
    const auto command = llvm::expectedToOptional(planner.commandFor(entry, *config));
    const Reach reach =
        command && exists(entry.file) ? scan.reachOf(*command) : Reach{.complete = false};
    Includer includer{entry};
    for (const std::string &header : resolved)
      if (const auto depth = reach.depthOf(header))
        includer.depth = std::min(includer.depth.value_or(*depth), *depth);
    // Without a build's include paths, a source that only names a header may still mean it.
    const auto isNamed = [&](StringRef header) {
      return llvm::any_of(
          includeLinesIn(currentBytes(options.buffers, entry.file).value_or("")),
          [&](const IncludeLine &line) { return header.ends_with("/" + line.name); });
    };
    if (includer.depth || !reach.complete ||
        (entry.arguments.empty() && llvm::any_of(resolved, isNamed)))
      includers.push_back(std::move(includer));
  }
  return includers;
}

Expected<std::set<std::string>> includesOf(const Unit &unit, const Cache &cache) {
  std::set<std::string> files;
  for (const Job &job : unit.jobs) {
    auto included = includedFiles(job, cache);
    if (!included)
      return included.takeError();
    files.insert(included->begin(), included->end());
  }
  return files;
}

} // namespace cuspill
