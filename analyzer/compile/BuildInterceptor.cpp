#include "compile/BuildInterceptor.h"

#include "compile/Recording.h"
#include "project/CompilerWrappers.h"
#include "project/NvccOptions.h"
#include "project/Recognition.h"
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
  // A wrapper is asked now, since a later check may not have the variables that steer it.
  WrapperCache wrappers;
  for (const std::string &word : llvm::drop_begin(command))
    if (const DatabaseEntry entry{currentFolder(), resolveFolderOf(word), command};
        !word.starts_with("-") && isSource(word) && exists(word) &&
        dialectOf(entry) != Dialect::None) {
      auto unwrapped = valueOrLog(wrappers.unwrap(entry), "recording the command as it is");
      entries.push_back(unwrapped ? std::move(unwrapped->entry) : DatabaseEntry(entry));
    }
  return entries;
}

/// Returns the parsed command if recording flags can be added to the build's. They cannot if a
/// launcher such as ccache comes first, since it would not recognise the changed command, if a
/// wrapper would drop them, or if the build chooses its own phase or files to keep.
std::optional<CompileCommand> recordableCommand(const Strings &words,
                                                const std::vector<DatabaseEntry> &entries) {
  const CompilerCall call = findCompiler(words);
  if (entries.size() != 1 || !call.before.empty() ||
      !llvm::is_contained(
          {DriverKind::Nvcc, DriverKind::NvccWrapper, DriverKind::Mpi, DriverKind::KokkosLauncher},
          call.driver) ||
      hasOption(words, {"--cuda", "--cubin", "--fatbin", "--ptx", "--optix-ir", "--keep",
                        "--keep-dir", "--save-temps", "--verbose", "--verbose2"}))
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
  const auto parsed = recordableCommand(command, entries);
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
