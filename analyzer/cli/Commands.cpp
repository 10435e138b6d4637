#include "cli/Commands.h"

#include "cli/Progress.h"
#include "driver/Driver.h"
#include "driver/EstimateWorker.h"
#include "report/Json.h"
#include "report/Text.h"
#include "support/Files.h"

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

Report withProgress(RunOptions options, llvm::function_ref<Report(const RunOptions &)> work) {
  Progress progress;
  options.progress = [&](size_t done, size_t total, const std::string &step) {
    progress.update(done, total, step);
  };
  return work(options);
}

/// So that a long run does not end in a report that has nowhere to go.
Error checkOutputFolder(const std::string &output) {
  if (!output.empty() && !isFolder(parentOf(resolveFolderOf(output))))
    return failure("cannot write {0}: its folder does not exist", output);
  if (!output.empty() && isFolder(output))
    return failure("cannot write {0}: it is a folder", output);
  return Error::success();
}

ExitStatus runCheck(const Arguments &arguments) {
  const Report report = withProgress(arguments.run, check);
  if (pendingSignal() != 0)
    return Trouble;
  printRemarks(report, llvm::errs());
  const auto print = arguments.format == Format::Json ? printJson : printText;
  if (arguments.output.empty()) {
    print(report, llvm::outs());
    return statusOf(report, arguments.failOn);
  }
  std::string text;
  llvm::raw_string_ostream out(text);
  out.enable_colors(arguments.colour.value_or(false));
  print(report, out);
  if (Error error = writeAtomically(arguments.output, text))
    return complain(std::move(error));
  return statusOf(report, arguments.failOn);
}

ExitStatus runBaseline(const Arguments &arguments) {
  const Report report = withProgress(arguments.run, [&](const RunOptions &options) {
    return recordBaseline(options, arguments.output);
  });
  if (pendingSignal() != 0)
    return Trouble;
  printRemarks(report, llvm::errs());
  if (report.files > 0 &&
      llvm::none_of(report.problems, [](auto &p) { return p.step == Problem::Step::Baseline; }))
    llvm::errs() << printable(formatted("cuspill: recorded {0} of {1} in {2}\n",
                                        counted(report.kernels.size(), "kernel"),
                                        counted(report.files, "file"), arguments.output));
  return statusOf(report, Level::Off);
}

ExitStatus dispatch(const Arguments &arguments) {
  if (Error error = checkOutputFolder(arguments.output))
    return complain(std::move(error));
  switch (arguments.command) {
  case Command::Check:
    return runCheck(arguments);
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
  if (words.size() == 2 && words.front() == workerCommand)
    return serveEstimate(words.back());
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
