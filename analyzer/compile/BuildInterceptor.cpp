#include "compile/BuildInterceptor.h"

#include "compile/Recording.h"
#include "project/Inputs.h"
#include "project/NvccOptions.h"
#include "support/SourceSummary.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <unistd.h>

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

bool hasOption(const Strings &command, llvm::ArrayRef<StringRef> longNames) {
  return llvm::any_of(command, [&](StringRef word) {
    const NvccOption *option = matchNvccOption(word).option;
    return option != nullptr && llvm::is_contained(longNames, option->longName);
  });
}

std::vector<DatabaseEntry> entriesOf(const Strings &command) {
  std::vector<DatabaseEntry> entries;
  if (hasOption(command,
                {"--generate-dependencies", "--generate-nonsystem-dependencies", "--dryrun"}))
    return entries;
  for (const std::string &word : llvm::drop_begin(command))
    if (DatabaseEntry entry{currentFolder(), resolveFolderOf(word), command};
        !word.starts_with("-") && isSource(word) && exists(word) && compilesCuda(entry))
      entries.push_back(std::move(entry));
  return entries;
}

std::string outputOf(const DatabaseEntry &entry) {
  const auto flag = llvm::find(entry.arguments, "-o");
  return entry.arguments.end() - flag > 1 ? flag[1] : "";
}

/// A parallel build has many of these at once.
void addToDatabase(const DatabaseEntry &entry, const std::string &cacheFolder) {
  namespace fs = llvm::sys::fs;
  const std::string path = databaseFor(projectOf(entry), cacheFolder);
  int lock = -1;
  if (fs::create_directories(parentOf(path)) || fs::openFileForWrite(path + ".lock", lock))
    return;
  const llvm::scope_exit release([&] { close(lock); });
  if (fs::lockFile(lock))
    return;
  auto entries =
      llvm::expectedToOptional(readAllEntries(path)).value_or(std::vector<DatabaseEntry>());
  const auto keyOf = [](const DatabaseEntry &each) {
    return std::tuple(each.file, each.folder, outputOf(each));
  };
  llvm::erase_if(entries,
                 [&](auto &other) { return keyOf(other) == keyOf(entry) || !isCurrent(other); });
  entries.push_back(entry);
  std::ranges::sort(entries, {}, keyOf);
  llvm::consumeError(writeAtomically(path, printDatabase(entries)));
}

/// Another launcher in front of nvcc would not know its command again, and the build's own choice
/// of a phase or of files to keep must stand.
std::optional<CompileCommand> recordableCommand(const std::vector<DatabaseEntry> &entries) {
  if (entries.size() != 1 || !fileNameOf(entries.front().arguments.front()).starts_with("nvcc") ||
      hasOption(entries.front().arguments,
                {"--cuda", "--cubin", "--fatbin", "--ptx", "--optix-ir", "--keep", "--keep-dir",
                 "--save-temps", "--verbose", "--verbose2"}))
    return std::nullopt;
  auto command = llvm::expectedToOptional(parseCommand(entries.front()));
  return command && isRecordable(*command) ? command : std::nullopt;
}

bool asksForFigures(const Strings &words, const CompileCommand &command) {
  return hasOption(words, {"--resource-usage"}) ||
         llvm::any_of(command.arguments, [](StringRef word) {
           return word.starts_with("-Xptxas=") &&
                  (word.contains("-v,") || word.ends_with("-v") || word.contains("-v ") ||
                   word.contains("-verbose"));
         });
}

} // namespace

bool isCurrent(const DatabaseEntry &entry) { return exists(entry.file) && isFolder(entry.folder); }

Expected<int> launchCompile(const Strings &command, const std::string &cacheFolder) {
  const auto entries = cacheFolder.empty() ? std::vector<DatabaseEntry>() : entriesOf(command);
  for (const DatabaseEntry &entry : entries)
    addToDatabase(entry, cacheFolder);
  const auto parsed = recordableCommand(entries);
  const auto scratch = parsed ? llvm::expectedToOptional(ScratchFolder::create()) : std::nullopt;
  if (!scratch)
    return runAttached(command);

  const char *locale = std::getenv("LC_ALL");
  Process process{
      .arguments = command,
      .environment = {{"LC_ALL", locale ? std::optional<std::string>(locale) : std::nullopt}},
      .timeLimit = std::chrono::days(365)};
  llvm::append_range(process.arguments, recordingFlags(scratch->path()));
  const int64_t start = changeTimeOf(scratch->path());
  auto output = run(process);
  if (!output)
    return output.takeError();
  llvm::outs() << output->out;
  llvm::errs() << (asksForFigures(command, *parsed) ? output->err : withoutFigures(output->err));
  if (output->status == 0)
    recordCompile(*parsed, scratch->path(), output->err, start, Cache(cacheFolder));
  return output->status;
}

std::optional<std::string> findRecordedDatabase(std::string folder,
                                                const std::string &cacheFolder) {
  for (; !folder.empty() && !cacheFolder.empty(); folder = parentOf(folder))
    if (std::string path = databaseFor(folder, cacheFolder); exists(path))
      return path;
  return std::nullopt;
}

} // namespace cuspill
