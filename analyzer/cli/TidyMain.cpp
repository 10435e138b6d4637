// cuspill-tidy: clang-tidy with the module loaded, and with commands that it can read.

#include "checks/Rules.h"
#include "cli/Commands.h"
#include "commands/ClangCompileDatabase.h"
#include "project/TidyArguments.h"
#include "report/Text.h"

#include <llvm/Support/FileSystem.h>

#include <cstdlib>

namespace cuspill {
namespace {

std::string findClangTidy(const std::string &folder) {
  if (const char *named = std::getenv("CUSPILL_CLANG_TIDY"))
    return named;
  for (const std::string &path :
       {std::string(CUSPILL_CLANG_TIDY), joinPath(folder, "clang-tidy-22"),
        joinPath(folder, "clang-tidy")})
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
    flags.insert(flags.begin(), llvm::expectedToOptional(defaultNvcc()).value_or("nvcc"));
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

Expected<int> runTidy(const Installation &installation, const Strings &words) {
  Strings command{findClangTidy(parentOf(installation.executable)),
                  "--load=" +
                      resolvePath("../lib/libcuspill-tidy.so", parentOf(installation.executable))};
  if (Error error = expectModuleLoads(command))
    return error;
  auto arguments = parseTidyArguments(words);
  if (!arguments)
    return arguments.takeError();
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();

  TranslatedDatabase translated;
  if (needsTranslation(*arguments)) {
    auto database = arguments->flags
                        ? databaseOfFlags(arguments->files, *arguments->flags, *scratch)
                        : arguments->database;
    if (!database)
      return database.takeError();
    translated = translateFiles({.installation = installation,
                                 .paths = arguments->files,
                                 .database = *database,
                                 .borrowFlags = true});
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
} // namespace cuspill

int main(int argc, char **argv) {
  using namespace cuspill;
  static int anchor;
  stopChildrenOnSignal();
  const std::string folder = parentOf(llvm::sys::fs::getMainExecutable(argv[0], &anchor));
  auto status = runTidy(Installation::ofExecutable(joinPath(folder, "cuspill")),
                        Strings(argv + 1, argv + argc));
  if (status)
    return *status;
  llvm::errs() << "cuspill-tidy: error: " << printable(llvm::toString(status.takeError())) << "\n";
  return Trouble;
}
