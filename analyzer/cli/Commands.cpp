#include "cli/Commands.h"

#include "cli/Progress.h"
#include "driver/Commit.h"
#include "driver/Driver.h"
#include "driver/EstimateService.h"
#include "driver/Translation.h"
#include "lsp/Server.h"
#include "report/Text.h"
#include "support/Files.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Config/llvm-config.h>

#include <cstdlib>

namespace cuspill {
namespace {

ExitStatus complain(Error error) {
  llvm::errs() << "cuspill: error: " << printable(llvm::toString(std::move(error))) << "\n";
  return Trouble;
}

void chooseColours(llvm::raw_fd_ostream &stream, const Arguments &arguments) {
  const char *noColour = std::getenv("NO_COLOR");
  stream.enable_colors(
      arguments.colour.value_or(stream.has_colors() && (noColour == nullptr || *noColour == 0)));
}

/// An estimate never fails a run, whatever its level.
ExitStatus statusOf(const Report &report, Level failOn) {
  if (llvm::any_of(report.problems, [](const Problem &problem) { return problem.fatal; }))
    return Trouble;
  const bool fails =
      failOn != Level::Off && llvm::any_of(report.findings, [&](const Finding &finding) {
        return finding.level >= failOn && finding.evidence == Evidence::Measured;
      });
  return fails ? FindingsAtLevel : Clean;
}

template <class Work> auto withProgress(RunOptions options, Work work) {
  Progress progress;
  options.progress = [&](size_t done, size_t total, const std::string &step) {
    progress.update(done, total, step);
  };
  return work(options);
}

std::vector<Output> outputsOf(const Arguments &arguments) {
  std::vector<Output> outputs{arguments.output};
  llvm::append_range(outputs, arguments.reports);
  return outputs;
}

/// So that a long run does not end in a report that has nowhere to go.
Error checkOutputs(const Arguments &arguments) {
  llvm::StringSet<> taken;
  for (const auto &[format, file] : outputsOf(arguments)) {
    if (file.empty())
      continue;
    if (!isFolder(parentOf(resolveFolderOf(file))))
      return failure("cannot write {0}: its folder does not exist", file);
    if (isFolder(file))
      return failure("cannot write {0}: it is a folder", file);
    if (!taken.insert(resolvePath(file)).second)
      return failure("cannot write two reports to {0}", file);
  }
  return Error::success();
}

Error write(const Report &report, const Output &output, bool colour) {
  if (output.file.empty()) {
    output.format->print(report, llvm::outs());
    return Error::success();
  }
  std::string text;
  llvm::raw_string_ostream out(text);
  out.enable_colors(colour);
  output.format->print(report, out);
  return writeAtomically(output.file, text);
}

ExitStatus deliver(const Report &report, const Arguments &arguments) {
  if (pendingSignal() != 0)
    return Trouble;
  printRemarks(report, llvm::errs());
  ExitStatus status = statusOf(report, arguments.failOn);
  for (const Output &output : outputsOf(arguments))
    if (Error error = write(report, output, arguments.colour.value_or(false)))
      status = complain(std::move(error));
  return status;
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
  printRemarks(report, llvm::errs());
  if (report.files > 0 &&
      llvm::none_of(report.problems, [](auto &p) { return p.step == Problem::Step::Baseline; }))
    llvm::errs() << printable(formatted("cuspill: recorded {0} of {1} in {2}\n",
                                        counted(report.kernels.size(), "kernel"),
                                        counted(report.files, "file"), arguments.output.file));
  return statusOf(report, Level::Off);
}

ExitStatus dispatch(const Arguments &arguments) {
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
  case Command::Version:
    llvm::outs() << "cuspill " CUSPILL_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
    return Clean;
  case Command::Help:
    break;
  }
  llvm::outs() << helpText();
  return Clean;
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

  const ExitStatus status = dispatch(*arguments);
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
