#include "engine/SelectBinaries.h"

#include "artifacts/Formats.h"
#include "project/ConfigTree.h"
#include "support/Process.h"

#include <filesystem>
#include <unistd.h>

namespace cuspill {
namespace {

namespace fs = std::filesystem;

/// Hidden folders are searched too, since caches and wheels have them. A link to a folder is not
/// followed.
void addFilesUnder(const std::string &folder, Strings &files, Remarks &remarks) {
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end && !interrupted();
       at.increment(error)) {
    std::error_code gone; // Such a file is neither a folder nor a regular file.
    const std::string path = at->path().string();
    if (at->is_directory(gone) && !at->is_symlink(gone) && at->path().filename() != ".git")
      addFilesUnder(path, files, remarks);
    else if (at->is_regular_file(gone) && access(path.c_str(), R_OK) != 0)
      remarks.addProblem(path, Problem::Step::Input, "there is no permission to read this file");
    else if (formatOfFile(path) != BinaryFormat::None)
      files.push_back(path);
  }
  if (error)
    remarks.addProblem(folder, Problem::Step::Input, "cannot list this folder: " + error.message());
}

/// Triton and `nvcc --keep` leave the PTX beside the cubin that was assembled from it.
bool isBesideItsCubin(StringRef path) {
  return path.consume_back(".ptx") && exists(path.str() + ".cubin");
}

/// A library's links, such as libk.so to libk.so.1, stand for the file once. The shortest name
/// wins, since it stays the same from one release to the next.
Strings compiledFilesUnder(const std::string &folder, Remarks &remarks) {
  Strings files;
  addFilesUnder(folder, files, remarks);
  std::ranges::sort(files, {}, [](StringRef path) { return std::pair(path.size(), path); });
  std::set<std::string> seen;
  llvm::erase_if(files, [&](const std::string &path) {
    return isBesideItsCubin(path) || !seen.insert(resolvePath(path)).second;
  });
  return files;
}

StringRef whyRefused(const Plan &plan) {
  if (plan.baselineKind == BaselineKind::Revision)
    return "a compiled file cannot be compared with a revision; build both, and run 'cuspill diff'";
  return plan.selection.shard ? "--shard divides sources, and this is compiled" : "";
}

} // namespace

Strings namedBinaries(const Selection &selection) {
  Strings named;
  if (selection.mode == SelectionMode::Explicit)
    llvm::copy_if(selection.paths, std::back_inserter(named),
                  [](const std::string &path) { return formatOfFile(path) != BinaryFormat::None; });
  return named;
}

void addBinaries(const Context &context, const Strings &named, Plan &plan) {
  std::map<std::string, std::string> folderByFile;
  for (const std::string &path : named)
    folderByFile[resolveFolderOf(path)] = "";
  for (const std::string &given : plan.selection.binaryFolders) {
    const std::string folder = resolvePath(given);
    if (!isFolder(folder)) {
      plan.remarks.addProblem(folder, Problem::Step::Input,
                              "--binaries needs a folder, and this is none");
      continue;
    }
    const Strings files = compiledFilesUnder(folder, plan.remarks);
    if (files.empty())
      plan.remarks.addProblem(folder, Problem::Step::Input, "this folder has no compiled file");
    for (const std::string &file : files)
      folderByFile.try_emplace(file, folder);
  }
  ConfigTree configs(plan.inputs.root, plan.snapshot, context.settings.checkNames, plan.remarks,
                     plan.selection.thresholds);
  unsigned excluded = 0;
  for (const auto &[path, folder] : folderByFile) {
    const std::string source = plan.inputs.relative(path);
    auto config = configs.configFor(path);
    if (const StringRef reason = whyRefused(plan); !reason.empty()) {
      plan.remarks.addProblem(folder.empty() ? path : folder, Problem::Step::Input, reason.str());
    } else if (config != nullptr && config->excludes(path)) {
      plan.omissions.insert({Omission::Reason::Excluded, source});
      ++excluded;
    } else if (config != nullptr) {
      plan.binaries.push_back({path, source, folder});
      plan.configs.set(source, std::move(config));
    }
  }
  if (excluded > 0)
    plan.remarks.addNotice(
        formatted("{0} excludes {1}", configFileName, counted(excluded, "compiled file")));
}

} // namespace cuspill
