#include "cli/Commands.h"

#include "cli/Delivery.h"
#include "cli/Help.h"
#include "commands/Check.h"
#include "commands/ClangCompileDatabase.h"
#include "commands/Hook.h"
#include "commands/Merge.h"
#include "compile/BuildInterceptor.h"
#include "lsp/Server.h"
#include "report/ShardState.h"
#include "report/Text.h"
#include "worker/EstimateService.h"

#include <llvm/Config/llvm-config.h>

#include <cstdlib>

namespace cuspill {
namespace {

void chooseColours(llvm::raw_fd_ostream &stream, const Arguments &arguments) {
  const char *noColour = std::getenv("NO_COLOR");
  stream.enable_colors(
      arguments.colour.value_or(stream.has_colors() && (noColour == nullptr || *noColour == 0)));
}

ExitStatus runHook(const Arguments &arguments) {
  const std::optional<Report> report = withProgress(arguments.run, checkCommit);
  if (!report)
    return Clean;
  const ExitStatus status = deliver(*report, arguments);
  if (!arguments.run.measure) // an estimate never stops a commit, not even by failing
    return Clean;
  llvm::outs().flush();
  if (status == FindingsAtLevel)
    llvm::errs() << "cuspill: to commit this all the same, "
                 << (report->baseline && !report->baseline->isRevision
                         ? "record it with 'cuspill baseline' and stage that file"
                         : "put // NOLINT(check) on the finding's line")
                 << ", or skip the hook with SKIP=cuspill\n";
  return status;
}

ExitStatus runCompdb(const Arguments &arguments) {
  const std::string &output = arguments.output.file;
  const std::string input = readInputs(arguments.run).databasePath;
  if (!input.empty() && !output.empty() &&
      resolvePath(output) == resolvePath(isFolder(input) ? joinPath(input, databaseName) : input))
    return complain(failure(
        "{0} is the build's own database; write the translation to another folder", output));
  const auto [entries, report] = translateDatabase(arguments.run);
  printRemarks(report, llvm::errs());
  if (entries.empty())
    return report.problems.empty()
               ? complain(failure(
                     "there is no compile database and no .cu file; name the build with -p"))
               : Trouble;
  if (output.empty())
    llvm::outs() << printDatabase(entries);
  else if (Error error = writeAtomically(output, printDatabase(entries)))
    return complain(std::move(error));
  return statusOf(report, Level::Off);
}

ExitStatus runBaseline(const Arguments &arguments) {
  const Report report = withProgress(arguments.run, [&](const RunOptions &options) {
    return recordBaseline(options, arguments.output.file);
  });
  if (pendingSignal() != 0)
    return Trouble;
  remark(report, arguments);
  if (report.files > 0 &&
      llvm::none_of(report.problems, [](auto &p) { return p.step == Problem::Step::Baseline; }))
    llvm::errs() << printable(formatted("cuspill: recorded {0} of {1} in {2}\n",
                                        counted(report.kernels.size(), "kernel"),
                                        counted(report.files, "file"), arguments.output.file));
  return statusOf(report, Level::Off);
}

ExitStatus runMerge(const Arguments &arguments) {
  std::vector<Report> shards;
  for (const std::string &file : arguments.run.paths) {
    auto shard = readShard(file);
    if (!shard)
      return complain(shard.takeError());
    shards.push_back(std::move(*shard));
  }
  auto whole = merged(std::move(shards), arguments.run.paths);
  return whole ? deliver(*whole, arguments) : complain(whole.takeError());
}

ExitStatus print(Expected<std::string> text) {
  if (!text)
    return complain(text.takeError());
  llvm::outs() << *text;
  return Clean;
}

int dispatch(const Arguments &arguments) {
  const StringRef operand = arguments.run.paths.empty() ? StringRef() : arguments.run.paths.front();
  if (Error error = checkOutputs(arguments))
    return complain(std::move(error));
  switch (arguments.command) {
  case Command::Check:
    return deliver(withProgress(arguments.run, check), arguments);
  case Command::Hook:
    return runHook(arguments);
  case Command::Lsp:
    return lsp::serve(arguments.run) ? Clean : FindingsAtLevel;
  case Command::Compdb:
    return runCompdb(arguments);
  case Command::Baseline:
    return runBaseline(arguments);
  case Command::Doctor:
    return runDoctor(arguments.run);
  case Command::Explain:
    return runExplain(arguments);
  case Command::Suggest:
    return runSuggest(arguments);
  case Command::Merge:
    return runMerge(arguments);
  case Command::Init:
    return runInit(arguments.run);
  case Command::Launch: {
    auto status = launchCompile(*arguments.run.flags, arguments.run.cacheFolder);
    return status ? *status : complain(status.takeError());
  }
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

int runCommandLine(const Installation &installation, llvm::ArrayRef<std::string> words) {
  if (words.size() == 1 && words.front() == workerCommand)
    serveEstimates();
  auto arguments = parseArguments(words);
  if (!arguments)
    return complain(failure("{0}\nSee 'cuspill --help'.", llvm::toString(arguments.takeError())));
  arguments->run.installation = installation;
  chooseColours(llvm::outs(), *arguments);
  chooseColours(llvm::errs(), *arguments);
  stopChildrenOnSignal();

  if (arguments->command != Command::Launch) // the build's own compile is not ours to limit
    limitMemory(arguments->memoryGiB);
  const int status = dispatch(*arguments);
  if (pendingSignal() != 0) {
    llvm::errs() << "cuspill: interrupted\n";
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
