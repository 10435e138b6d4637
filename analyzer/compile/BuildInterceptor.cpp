#include "compile/BuildInterceptor.h"

#include "compile/Recording.h"
#include "project/NvccOptions.h"
#include "project/RecordedBuild.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {
namespace {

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

/// Returns the command if recording flags can be added to it. They cannot if another wrapper
/// precedes nvcc, since it would not recognise the changed command, or if the build chooses its own
/// phase or files to keep.
std::optional<CompileCommand> recordableCommand(const std::vector<DatabaseEntry> &entries) {
  if (entries.size() != 1 || !fileNameOf(entries.front().arguments.front()).starts_with("nvcc") ||
      hasOption(entries.front().arguments,
                {"--cuda", "--cubin", "--fatbin", "--ptx", "--optix-ir", "--keep", "--keep-dir",
                 "--save-temps", "--verbose", "--verbose2"}))
    return std::nullopt;
  auto command = valueOrLog(parseCommand(entries.front()), "cannot record the figures");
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

Expected<int> launchCompile(const Strings &command, const std::string &cacheFolder) {
  const auto entries = cacheFolder.empty() ? std::vector<DatabaseEntry>() : entriesOf(command);
  for (const DatabaseEntry &entry : entries)
    logIfError(addToRecordedDatabase(entry, cacheFolder), "cannot record the command");
  const auto parsed = recordableCommand(entries);
  const auto scratch =
      parsed ? valueOrLog(ScratchFolder::create(), "cannot record the figures") : std::nullopt;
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

} // namespace cuspill
