#include "commands/Output.h"

#include "artifacts/Formats.h"
#include "baseline/BaselineFile.h"
#include "model/Config.h"
#include "report/Text.h"
#include "support/FileKinds.h"
#include "support/Log.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

std::vector<Output> outputsOf(const OutputOptions &options) {
  std::vector<Output> outputs{options.main};
  llvm::append_range(outputs, options.reports);
  return outputs;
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

/// What the file is, if it is the user's own and the command's output would destroy it.
StringRef kindOfInput(const std::string &file, OutputKind output) {
  const std::string name = fileNameOf(resolvePath(file));
  if (!llvm::sys::fs::is_regular_file(file))
    return "";
  if (isSource(name) || isHeader(name))
    return "a source file";
  if (formatOfFile(file) != BinaryFormat::None)
    return "a compiled file";
  if (name == configFileName)
    return "cuspill's configuration";
  if (name == databaseName && output != OutputKind::Database)
    return "a compile database";
  if (output != OutputKind::Baseline && isBaseline(file))
    return "a baseline, which 'cuspill baseline' updates";
  return "";
}

} // namespace

ExitStatus complain(Error error) {
  llvm::errs() << "cuspill: error: " << printable(llvm::toString(std::move(error))) << "\n";
  return Trouble;
}

ExitStatus statusOf(const Report &report, Level failOn) {
  if (llvm::any_of(report.problems, [](const Problem &problem) { return problem.fatal; }))
    return Trouble;
  const bool fails =
      failOn != Level::Off && llvm::any_of(report.findings, [&](const Finding &finding) {
        return finding.level >= failOn && finding.evidence == Evidence::Measured;
      });
  return fails ? FindingsAtLevel : Clean;
}

Error checkOutputs(const OutputOptions &options, OutputKind kind) {
  llvm::StringSet<> taken;
  for (const auto &[format, file] : outputsOf(options)) {
    if (file.empty())
      continue;
    if (!isFolder(parentOf(resolveFolderOf(file))))
      return failure("cannot write {0}: its folder does not exist", file);
    if (isFolder(file))
      return failure("cannot write {0}: it is a folder", file);
    if (const StringRef input = kindOfInput(file, kind); !input.empty())
      return failure("will not write over {0}: it is {1}; name another file", file, input);
    if (!taken.insert(resolvePath(file)).second)
      return failure("cannot write two reports to {0}", file);
  }
  return Error::success();
}

void warnIfUncached(const Context &context, const Report &report) {
  if (const std::string reason =
          report.files > 0 && pendingSignal() == 0 ? context.cache.whyUnwritable() : "";
      !reason.empty())
    printRemarks(
        {.notices = {formatted("cannot write to the cache {0} ({1}), so this run's work is not "
                               "kept; name another with --cache-dir, or give --no-cache",
                               context.settings.cacheFolder, reason)}},
        llvm::errs());
}

ExitStatus render(const Report &report, const OutputOptions &options,
                  decltype(Format::print) print) {
  if (pendingSignal() != 0)
    return Trouble;
  const PhaseTimer timer("rendering");
  printRemarks(report, llvm::errs());
  ExitStatus status = statusOf(report, options.failOn);
  const Format special{"", print};
  std::vector<Output> outputs = outputsOf(options);
  if (print != nullptr)
    outputs.front().format = &special;
  for (const Output &output : outputs)
    if (Error error = write(report, output, options.colour.value_or(false)))
      status = complain(std::move(error));
  return status;
}

} // namespace cuspill
