#include "cli/Commands.h"

#include "cli/Progress.h"
#include "driver/Driver.h"
#include "driver/EstimateWorker.h"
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

Report withProgress(RunOptions options, llvm::function_ref<Report(const RunOptions &)> work) {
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

ExitStatus runCheck(const Arguments &arguments) {
  const Report report = withProgress(arguments.run, check);
  if (pendingSignal() != 0)
    return Trouble;
  printRemarks(report, llvm::errs());
  ExitStatus status = statusOf(report, arguments.failOn);
  for (const Output &output : outputsOf(arguments))
    if (Error error = write(report, output, arguments.colour.value_or(false)))
      status = complain(std::move(error));
  return status;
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
