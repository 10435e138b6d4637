#include "commands/Tidy.h"

#include "checks/Rules.h"
#include "commands/ClangCompileDatabase.h"
#include "commands/Output.h"
#include "project/Recognition.h"
#include "project/TidyArguments.h"
#include "report/Text.h"
#include "support/FileKinds.h"
#include "support/Log.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdlib>

namespace cuspill {

namespace {

std::string findClangTidy(const std::string &built, const std::string &folder) {
  if (const char *named = std::getenv("CUSPILL_CLANG_TIDY"))
    return named;
  for (const std::string &path :
       {built, joinPath(folder, "clang-tidy-22"), joinPath(folder, "clang-tidy")})
    if (llvm::sys::fs::can_execute(path))
      return path;
  return "clang-tidy-22";
}

/// clang-tidy goes on, with status 0, when it cannot load a module.
Error expectModuleLoads(Strings command) {
  command.insert(command.end(), {"--list-checks", "--config={}", "--checks=-*,cuspill-*"});
  auto output = run({command});
  if (!output)
    return failure("{0}; install clang-tidy 22, or name it in CUSPILL_CLANG_TIDY",
                   llvm::toString(output.takeError()));
  if (!StringRef(output->out).contains(regressionCheck))
    return failure("{0} does not load cuspill's module, which needs clang-tidy 22; name one in "
                   "CUSPILL_CLANG_TIDY:{1}",
                   command.front(), complaintIn(output->err));
  return Error::success();
}

/// The flags after `--` as a database of nvcc commands, where the module can find them too.
Expected<std::string> databaseOfFlags(const Strings &files, Strings flags,
                                      const ScratchFolder &scratch) {
  if (flags.empty() || flags.front().starts_with("-"))
    flags.insert(flags.begin(),
                 valueOrLog(defaultNvcc(), "assuming an nvcc on PATH").value_or("nvcc"));
  std::vector<DatabaseEntry> entries;
  for (const std::string &file : files) {
    entries.push_back({currentFolder(), resolveFolderOf(file), flags});
    entries.back().arguments.insert(entries.back().arguments.end(), {"-x", "cu", "-c", file});
  }
  const std::string path = scratch.file("original.json");
  if (Error error = writeAtomically(path, printDatabase(entries)))
    return error;
  return path;
}

bool needsTranslation(const TidyArguments &arguments) {
  if (arguments.files.empty() || !llvm::all_of(arguments.files, exists))
    return false;
  if (!arguments.flags)
    return true;
  const bool namesNvcc =
      compilesCuda({.file = arguments.files.front(), .arguments = *arguments.flags});
  return !areClangFlags(*arguments.flags) &&
         (namesNvcc || llvm::all_of(arguments.files, [](StringRef file) {
            return isCudaSource(file) || file.ends_with(".cuh");
          }));
}

/// A check is shown only the front end's options, and the compile command is in none of them.
Expected<TidyArguments> ownArguments() {
  const auto line = llvm::MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  if (!line)
    return failure("cannot read clang-tidy's arguments: {0}", line.getError().message());
  const auto words = llvm::drop_begin(llvm::split((*line)->getBuffer().drop_back(), '\0'));
  return parseTidyArguments(Strings(words.begin(), words.end()));
}

Expected<int> runTranslated(const Context &context, Strings command, const Strings &words) {
  auto arguments = parseTidyArguments(words);
  if (!arguments)
    return arguments.takeError();
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();

  ClangCompileDatabase translated;
  if (needsTranslation(*arguments)) {
    auto database = arguments->flags
                        ? databaseOfFlags(arguments->files, *arguments->flags, *scratch)
                        : arguments->database;
    if (!database)
      return database.takeError();
    Selection selection{
        .mode = SelectionMode::OpenFile, .paths = arguments->files, .database = {*database}};
    // clang-tidy adds its extra arguments itself, but would not know a removed one once translated.
    selection.overrides.removedFlags = arguments->adjustments.removed;
    translated = translateFiles(context, selection);
  }
  if (!translated.report.problems.empty()) {
    translated.report.notices.clear();
    llvm::errs().enable_colors(llvm::errs().has_colors());
    printRemarks(translated.report, llvm::errs());
    return Trouble;
  }
  if (translated.entries.empty()) {
    llvm::append_range(command, words);
    return runAttached(command);
  }
  if (Error error = writeAtomically(scratch->file(databaseName), printDatabase(translated.entries)))
    return error;
  llvm::append_range(command, arguments->options);
  command.push_back("-p=" + scratch->path());
  for (const std::string &file : arguments->files)
    command.push_back(resolveFolderOf(file));
  return runAttached(command);
}

} // namespace

Expected<Strings> clangTidyWithModule(const Installation &installation,
                                      const std::string &clangTidy) {
  const std::string folder = parentOf(installation.executable);
  Strings command{findClangTidy(clangTidy, folder),
                  "--load=" + resolvePath("../lib/libcuspill-tidy.so", folder)};
  if (Error error = expectModuleLoads(command))
    return error;
  return command;
}

int runTidy(const std::string &executable,
            llvm::function_ref<Expected<Strings>(const Installation &)> command,
            const Strings &words) {
  stopChildrenOnSignal();
  const Context context(defaultSettings(joinPath(parentOf(executable), "cuspill")));
  auto start = command(context.settings.installation);
  auto status = start ? runTranslated(context, std::move(*start), words) : start.takeError();
  if (status)
    return *status;
  llvm::errs() << "cuspill-tidy: error: " << printable(llvm::toString(status.takeError())) << "\n";
  return Trouble;
}

Expected<Selection> selectionOfClangTidy(const std::optional<std::string> &origin,
                                         const TidyAdjustments &configured) {
  auto arguments = ownArguments();
  if (!arguments)
    return arguments.takeError();
  Selection selection;
  // clang-tidy applies its command line first, so the configuration's flags end up outermost.
  TidyAdjustments{.before = configured.before}.addTo(selection.overrides);
  arguments->adjustments.addTo(selection.overrides);
  TidyAdjustments{.after = configured.after, .removed = configured.removed}.addTo(
      selection.overrides);
  if (origin || !arguments->flags) {
    selection.database.path = origin.value_or(arguments->database);
    return selection;
  }
  auto flags = asNvccFlags(*arguments->flags, selection.overrides.removedFlags);
  if (!flags)
    return flags.takeError();
  llvm::append_range(*flags, std::exchange(selection.overrides.addedFlags, {}));
  selection.overrides.flags = std::move(*flags);
  return selection;
}

bool clangTidyWantsFixes() {
  const auto arguments = valueOrLog(ownArguments(), "cannot tell whether fixes are wanted");
  return arguments && llvm::any_of(arguments->options, [](StringRef option) {
           const StringRef name = option.ltrim('-').split('=').first;
           return name.starts_with("fix") || name == "export-fixes";
         });
}

} // namespace cuspill
