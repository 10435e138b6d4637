#include "commands/FileCheck.h"

#include "commands/Check.h"
#include "project/IncludeScan.h"
#include "project/Includers.h"
#include "support/Cache.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

namespace cuspill {
namespace {

bool mentions(const std::string &file, const RunOptions &options, StringRef word) {
  return StringRef(currentBytes(options.buffers, file).value_or("")).contains(word);
}

/// Those that do not exist count too, since they would be used once they do.
Strings settingsFor(const std::string &file, const Inputs &inputs) {
  const std::string &database = inputs.databasePath;
  Strings files{inputs.configuredBaseline,
                isFolder(database) ? joinPath(database, databaseName) : database};
  for (std::string folder = parentOf(file); !folder.empty(); folder = parentOf(folder))
    for (const std::string &name :
         {std::string(configFileName), std::string(databaseName), joinPath("build", databaseName)})
      files.push_back(joinPath(folder, name));
  llvm::erase(files, "");
  return files;
}

FileCheck checkThrough(const DatabaseEntry &entry, const std::string &file, const Inputs &inputs,
                       RunOptions options) {
  FileCheck result{.source = entry.file};
  Project project(inputs.root);
  const Config *config = project.configFor(entry.file);
  const auto command = llvm::expectedToOptional(
      Planner(options, inputs, project).commandFor(entry, config ? *config : Config{}));
  const Reach reach =
      IncludeScan(options.buffers).reachOf(command.value_or(CompileCommand{.file = entry.file}));
  for (const std::string &path : settingsFor(entry.file, inputs))
    result.inputs[path] = identityOf(path);
  for (const std::string &path : llvm::make_first_range(reach.depths))
    result.inputs[path] = identityOf(path);
  llvm::erase_if(options.buffers, [&](const Buffer &buffer) {
    return reach.complete && !reach.depths.contains(buffer.path);
  });
  result.measurable = options.buffers.empty();
  options.measure &= result.measurable;
  options.cachedMeasurements = result.measurable;
  options.anchored = true;
  if (!options.measure)
    options.suggest.reset();
  options.paths = {entry.file};
  options.database = inputs.databasePath;
  options.databaseConfigured = inputs.databaseConfigured;

  result.report = check(options);
  result.file = relativeTo(file, result.report.root);
  if (entry.file != file)
    llvm::erase_if(result.report.findings, [&](const Finding &finding) {
      return finding.location.file != result.file && result.kernelHere(finding) == nullptr;
    });
  return result;
}

} // namespace

bool FileCheck::isMeasured() const {
  return report.problems.empty() && llvm::all_of(report.kernels, [](const Kernel &kernel) {
           return llvm::all_of(kernel.targets,
                               [](const TargetFacts &facts) { return facts.measured.has_value(); });
         });
}

const Kernel *FileCheck::kernelHere(const Finding &finding) const {
  const auto found = llvm::find_if(report.kernels, [&](const Kernel &kernel) {
    return kernel.location.file == file && llvm::is_contained(finding.kernels, kernel.id.name);
  });
  return found == report.kernels.end() ? nullptr : &*found;
}

std::vector<DatabaseEntry> compilesFor(const std::string &file, const Inputs &inputs,
                                       const RunOptions &options) {
  std::vector<DatabaseEntry> entries = inputs.entriesFor(file);
  if (!entries.empty())
    return {entries.front()};
  const bool hasDeviceCode =
      mentions(file, options, "__global__") || mentions(file, options, "__device__");
  if (!isCudaSource(file) && !file.ends_with(".cuh") && !hasDeviceCode)
    return {};

  Project project(inputs.root);
  std::vector<Includer> includers;
  if (!isCudaSource(file) || !inputs.database.empty())
    includers =
        likelyIncluders({file}, inputs, options, project, Planner(options, inputs, project));
  llvm::erase_if(includers, [](const Includer &includer) { return !includer.depth; });
  // A small source that includes a header directly is mostly there to instantiate it.
  std::ranges::stable_sort(includers, {}, [&](const Includer &includer) {
    uint64_t size = 0;
    std::ignore = llvm::sys::fs::file_size(includer.entry.file, size);
    return std::tuple(llvm::sys::path::stem(includer.entry.file) != llvm::sys::path::stem(file),
                      includer.depth, size);
  });
  for (Includer &includer : includers)
    entries.push_back(std::move(includer.entry));
  if (entries.empty())
    entries.push_back(inputs.standInFor(file));
  return entries;
}

FileCheck checkFile(RunOptions options, const std::string &named, const std::string &lastSource) {
  constexpr size_t mostTries = 4;
  const std::string file = resolveFolderOf(named);
  options.paths = {file};
  options.borrowFlags = options.showKnown = true;
  const Inputs inputs = readInputs(options);
  std::vector<DatabaseEntry> entries = compilesFor(file, inputs, options);
  if (const auto last = std::ranges::find(entries, lastSource, &DatabaseEntry::file);
      last != entries.end())
    entries = {*last};
  entries.resize(std::min(entries.size(), mentions(file, options, "__global__") ? mostTries : 1));

  std::optional<FileCheck> first;
  for (const DatabaseEntry &entry : entries) {
    FileCheck result = checkThrough(entry, file, inputs, options);
    if (interrupted() || llvm::any_of(result.report.kernels, [&](const Kernel &kernel) {
          return kernel.location.file == result.file;
        }))
      return result;
    if (!first)
      first = std::move(result);
  }
  return first ? std::move(*first) : FileCheck{};
}

} // namespace cuspill
