#include "commands/FileCheck.h"

#include "commands/Check.h"
#include "project/IncludeScan.h"
#include "project/Includers.h"
#include "support/Cache.h"
#include "support/FileKinds.h"
#include "support/Log.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

namespace cuspill {
namespace {

bool mentions(const std::string &file, const Snapshot &snapshot, StringRef word) {
  return StringRef(snapshot.read(file).value_or("")).contains(word);
}

/// Those that do not exist count too, since they would be used once they do.
Strings settingsFor(const std::string &file, const Inputs &inputs) {
  const std::string &database = inputs.databasePath;
  Strings files{inputs.configuredBaseline,
                isFolder(database) ? joinPath(database, databaseName) : database,
                isFolder(database) ? joinPath(database, "build.ninja") : ""};
  for (std::string folder = parentOf(file); !folder.empty(); folder = parentOf(folder))
    for (const std::string &name :
         {std::string(configFileName), std::string(databaseName), joinPath("build", databaseName)})
      files.push_back(joinPath(folder, name));
  llvm::erase(files, "");
  return files;
}

FileCheck checkThrough(const Context &context, CheckRequest request, Snapshot snapshot,
                       const Inputs &inputs, const DatabaseEntry &entry, const std::string &file) {
  FileCheck result{.source = entry.file};
  Planner planner(context, request.selection, inputs);
  const auto config = planner.configs.configFor(entry.file);
  const CompileCommand command = valueOrLog(planner.commandFor(entry, config ? *config : Config{}),
                                            "cannot follow the includes of " + entry.file)
                                     .value_or(CompileCommand());
  PathResolver resolver;
  const auto watch = [&](const std::string &path) {
    result.inputs[resolver.resolve(path).path] = identityOf(resolver.resolve(path).path);
  };
  // A header that is missing counts too, since it would be read once it is there.
  IncludeScan scan(command, resolver, snapshot.buffers, [&](auto candidates, auto) {
    for (const IncludeScan::Candidate &candidate : candidates)
      watch(candidate.path);
    return false;
  });
  scan.add(entry.file);
  watch(entry.file);
  llvm::for_each(command.optionsFiles, watch);
  for (const std::string &path : settingsFor(entry.file, inputs))
    result.inputs[path] = identityOf(path);
  llvm::erase_if(snapshot.buffers, [&](const Buffer &buffer) {
    return !scan.hasComputed() && !result.inputs.contains(buffer.path);
  });
  // The compiler reads only the disk, so unsaved text can only be estimated.
  result.measurable = snapshot.buffers.empty();
  Depth &depth = request.depth;
  if (!result.measurable)
    depth.measuring = Measuring::None;
  else if (!depth.compiles())
    depth.measuring = Measuring::FromCache;

  if (!depth.compiles())
    request.suggest.reset();
  request.confirmsFixes &= result.measurable;
  request.selection.paths = {entry.file};
  request.selection.database = {inputs.databasePath, inputs.databaseOrigin};
  result.report = check(context, request, snapshot);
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
    return kernel.location.file == file && llvm::is_contained(finding.kernels, kernel.id);
  });
  return found == report.kernels.end() ? nullptr : &*found;
}

std::vector<DatabaseEntry> compilesFor(const Context &context, const Selection &selection,
                                       const Inputs &inputs, const std::string &file,
                                       const Snapshot &snapshot) {
  std::vector<DatabaseEntry> entries = inputs.entriesFor(file);
  if (!entries.empty())
    return {entries.front()};
  const bool isSurelyCuda = isCudaSource(file) || file.ends_with(".cuh") ||
                            mentions(file, snapshot, "__global__") ||
                            mentions(file, snapshot, "__device__");
  if (!isSurelyCuda &&
      (inputs.database().empty() || !mayHaveDeviceCode(snapshot.read(file).value_or(""))))
    return {};

  Planner planner(context, selection, inputs);
  std::vector<Includer> includers;
  if (!isCudaSource(file) || !inputs.database().empty())
    includers = likelyIncluders({file}, selection, snapshot.buffers, planner);
  llvm::erase_if(includers, [&](const Includer &includer) {
    return !includer.depth || planner.configs.excludes(includer.entry.file, includer.entry.file);
  });
  // A small source that includes a header directly is mostly there to instantiate it.
  std::ranges::stable_sort(includers, {}, [&](const Includer &includer) {
    uint64_t size = 0;
    logIfError(llvm::sys::fs::file_size(includer.entry.file, size),
               "cannot size " + includer.entry.file);
    return std::tuple(llvm::sys::path::stem(includer.entry.file) != llvm::sys::path::stem(file),
                      includer.depth, size);
  });
  for (Includer &includer : includers)
    entries.push_back(std::move(includer.entry));
  if (entries.empty() && isSurelyCuda)
    entries.push_back(inputs.standInFor(file));
  return entries;
}

FileCheck checkFile(const Context &context, CheckRequest request, const Snapshot &snapshot,
                    const std::string &named, const std::string &lastSource) {
  constexpr size_t mostTries = 4;
  const std::string file = resolveFolderOf(named);
  Selection &selection = request.selection;
  selection.mode = SelectionMode::OpenFile;
  selection.paths = {file};
  selection.baseline = {BaselineChoice::Kind::Configured};
  request.showKnown = true;
  const Inputs inputs = readInputs(context, selection, snapshot);
  std::vector<DatabaseEntry> entries = compilesFor(context, selection, inputs, file, snapshot);
  if (const auto last = std::ranges::find(entries, lastSource, &DatabaseEntry::file);
      last != entries.end())
    entries = {*last};
  entries.resize(std::min(entries.size(), mentions(file, snapshot, "__global__") ? mostTries : 1));

  std::optional<FileCheck> first;
  for (const DatabaseEntry &entry : entries) {
    FileCheck result = checkThrough(context, request, snapshot, inputs, entry, file);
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
