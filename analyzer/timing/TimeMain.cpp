// cuspill-time: times the suggestions of a JSON file on this machine's GPU.
#include "support/Log.h"
#include "timing/SuggestionsFile.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

constexpr const char *usage = R"(Usage: cuspill-time SUGGESTIONS.json [OPTIONS] -- COMMAND...

Runs the command, which must build and run the kernels, in a copy of the project for each
suggestion of 'cuspill suggest --format json', and compares the kernels' times with the original's.
Run it in the project. A command of one word is given to the shell.

  --format text|json  json is the same file, with a 'time' for each suggestion (default: text)
  --timeout SECONDS   stop a run of the command after this long (default: 1800)
  --verbose           log each run on standard error
  --version           show the version
)";

struct TimeOptions {
  std::string file;
  bool json = false;
  Process command;
};

Error takeOption(StringRef name, StringRef value, TimeOptions &options) {
  unsigned seconds = 0;
  if (name == "--format" && (value == "text" || value == "json"))
    options.json = value == "json";
  else if (name == "--format")
    return failure("--format is text or json, not '{0}'", value);
  else if (llvm::to_integer(value, seconds, 10) && seconds > 0)
    options.command.timeLimit = std::chrono::seconds(seconds);
  else
    return failure("--timeout needs a whole number above zero, not '{0}'", value);
  return Error::success();
}

Expected<TimeOptions> parse(llvm::ArrayRef<std::string> words) {
  TimeOptions options;
  while (!words.empty() && words.front() != "--") {
    const StringRef word = words.consume_front();
    auto [name, value] = word.split('=');
    if (name == "--format" || name == "--timeout") {
      if (name == word && !words.empty() && words.front() != "--")
        value = words.consume_front();
      if (Error error = takeOption(name, value, options))
        return error;
    } else if (word == "--verbose") {
      setLogSink(logToStandardError());
    } else if (word.starts_with("-")) {
      return failure("unknown option '{0}'; the command goes after --", word);
    } else if (!std::exchange(options.file, word.str()).empty()) {
      return failure("name one file of suggestions; the command goes after --");
    }
  }
  if (options.file.empty() || words.size() < 2)
    return failure(
        "name the file of suggestions, and after -- the command that builds and runs the kernels");
  options.command.arguments =
      words.size() == 2 ? Strings{"/bin/sh", "-c", words.back()} : words.drop_front().vec();
  options.command.folder = currentFolder();
  return options;
}

Error timeFile(const TimeOptions &options) {
  auto file = SuggestionsFile::read(options.file);
  if (!file)
    return file.takeError();
  auto root = file->changes.empty() ? currentFolder() : file->rootFrom(currentFolder());
  if (!root)
    return root.takeError();
  Progress progress(!isLogging());
  auto timings = timeChanges(file->changes, *root, options.command, progress);
  if (!timings)
    return timings.takeError();
  if (!options.json) {
    file->printText(*timings, llvm::outs());
    return Error::success();
  }
  for (const auto [change, timing] : llvm::zip(file->changes, *timings))
    if (!timing.verdict)
      llvm::errs() << printable(
          formatted("cuspill-time: note: '{0}' is {1}\n", change.title, timing.summary()));
  file->printJson(*timings, llvm::outs());
  return Error::success();
}

int timeMain(const Strings &words) {
  const auto own = llvm::ArrayRef(words).take_until([](StringRef word) { return word == "--"; });
  if (llvm::is_contained(own, "--help") || llvm::is_contained(own, "-h") ||
      llvm::is_contained(own, "--version")) {
    llvm::outs() << (llvm::is_contained(own, "--version") ? "cuspill-time " CUSPILL_VERSION "\n"
                                                          : usage);
    return 0;
  }
  stopChildrenOnSignal();
  auto options = parse(words);
  Error error =
      options ? timeFile(*options)
              : failure("{0}\nSee 'cuspill-time --help'.", llvm::toString(options.takeError()));
  llvm::outs().flush();
  if (const std::error_code unwritten = llvm::outs().error()) {
    llvm::outs().clear_error();
    error = llvm::joinErrors(std::move(error),
                             failure("cannot write the report: {0}", unwritten.message()));
  }
  if (!error)
    return 0;
  llvm::errs() << "cuspill-time: error: " << printable(llvm::toString(std::move(error))) << "\n";
  return pendingSignal() != 0 ? 128 + pendingSignal() : 2;
}

} // namespace
} // namespace cuspill

int main(int argc, char **argv) { return cuspill::timeMain({argv + 1, argv + argc}); }
