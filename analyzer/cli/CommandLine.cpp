#include "cli/CommandLine.h"

#include "cli/Arguments.h"
#include "cli/Help.h"
#include "commands/Commands.h"
#include "lsp/Server.h"
#include "support/BuildId.h"
#include "support/Log.h"

#include <llvm/Config/llvm-config.h>

#include <cstdlib>

namespace cuspill {

namespace {

void chooseColours(llvm::raw_fd_ostream &stream, const OutputOptions &options) {
  const char *noColour = std::getenv("NO_COLOR");
  stream.enable_colors(
      options.colour.value_or(stream.has_colors() && (noColour == nullptr || *noColour == 0)));
}

ExitStatus print(Expected<std::string> text) {
  if (!text)
    return complain(text.takeError());
  llvm::outs() << *text;
  return Clean;
}

OutputKind outputKindOf(Command command) {
  if (command == Command::Baseline)
    return OutputKind::Baseline;
  return command == Command::Compdb ? OutputKind::Database : OutputKind::Report;
}

/// A comparison with a revision, and a search for changes, come back to the same compiles. Even
/// with the cache off they use a temporary one.
std::optional<ScratchFolder> temporaryCacheFor(const Arguments &arguments) {
  const BaselineChoice::Kind baseline = arguments.request.selection.baseline.kind;
  const bool needed =
      arguments.settings.cacheFolder.empty() &&
      (baseline == BaselineChoice::Kind::Revision || arguments.command == Command::Bisect ||
       arguments.command == Command::Suggest || arguments.request.confirmsFixes ||
       (arguments.command == Command::Hook && baseline != BaselineChoice::Kind::File));
  return needed ? valueOrLog(ScratchFolder::create(), "going on with no cache at all")
                : std::nullopt;
}

int dispatch(const Arguments &arguments) {
  if (Error error = checkOutputs(arguments.output, outputKindOf(arguments.command)))
    return complain(std::move(error));
  Settings settings = arguments.settings;
  const auto temporaryCache = temporaryCacheFor(arguments);
  if (temporaryCache)
    settings.cacheFolder = temporaryCache->path();
  const bool serving = arguments.command == Command::Lsp;
  settings.showProgress = !serving && !arguments.verbose;
  // Opening a folder in an editor is not a request to run the programs in it.
  settings.trust = serving ? ConfigTrust::Restricted : ConfigTrust::Full;
  const Context context(std::move(settings));

  const Strings &operands = arguments.request.selection.paths;
  const StringRef operand = operands.empty() ? StringRef() : operands.front();
  switch (arguments.command) {
  case Command::Check:
    return runCheck(context, arguments);
  case Command::Baseline:
    return runBaseline(context, arguments);
  case Command::Explain:
    return runExplain(context, arguments);
  case Command::Suggest:
    return runSuggest(context, arguments);
  case Command::Bisect:
    return runBisect(context, arguments);
  case Command::Diff:
    return runDiff(context, arguments);
  case Command::Merge:
    return runMerge(context, arguments);
  case Command::Hook:
    return runHook(context, arguments);
  case Command::Launch:
    return runLaunch(context, arguments.compileCommand);
  case Command::Lsp:
    return lsp::serve(context, arguments.request) ? Clean : FindingsAtLevel;
  case Command::Compdb:
    return runCompdb(context, arguments);
  case Command::Init:
    return runInit(context, arguments);
  case Command::Doctor:
    return runDoctor(context, arguments);
  case Command::Completion:
    return print(completionScript(operand));
  case Command::Version:
    return print("cuspill " CUSPILL_VERSION " (LLVM " LLVM_VERSION_STRING ")\n");
  case Command::Help:
    break;
  }
  return print(helpText(operand));
}

} // namespace

int runCommandLine(const std::string &executable, llvm::ArrayRef<std::string> words) {
  serveIfWorker(words);
  auto arguments = parseArguments(words, defaultSettings(executable));
  if (!arguments)
    return complain(failure("{0}\nSee 'cuspill --help'.", llvm::toString(arguments.takeError())));
  if (arguments->verbose)
    setLogSink(logToStandardError());
  const std::string &cache = arguments->settings.cacheFolder;
  vlog("cuspill " CUSPILL_VERSION ", build {0}, cache {1}", buildId(),
       cache.empty() ? "off" : cache);
  const PhaseTimer timer("the whole command");
  chooseColours(llvm::outs(), arguments->output);
  chooseColours(llvm::errs(), arguments->output);
  stopChildrenOnSignal();
  constexpr const char *interruption = "cuspill: interrupted\n";
  if (arguments->command != Command::Launch) { // The build's own compile is not ours to limit.
    limitMemory(arguments->memoryGiB);
    exitSoonAfterSignal(interruption);
  }

  const int status = dispatch(*arguments);
  if (pendingSignal() != 0) {
    llvm::errs() << interruption;
    return 128 + pendingSignal();
  }
  llvm::outs().flush();
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    return complain(failure("cannot write the report: {0}", error.message()));
  }
  return status;
}

} // namespace cuspill
