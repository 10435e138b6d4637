#include "cli/Delivery.h"

#include "baseline/BaselineFile.h"
#include "project/ConfigFile.h"
#include "project/Inputs.h"
#include "report/Text.h"
#include "support/Cache.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

std::vector<Output> outputsOf(const Arguments &arguments) {
  std::vector<Output> outputs{arguments.output};
  llvm::append_range(outputs, arguments.reports);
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
StringRef kindOfInput(const std::string &file, Command command) {
  const std::string name = fileNameOf(resolvePath(file));
  if (!llvm::sys::fs::is_regular_file(file))
    return "";
  if (isSource(name) || isHeader(name))
    return "a source file";
  if (name == configFileName)
    return "cuspill's configuration";
  if (name == databaseName && command != Command::Compdb)
    return "a compile database";
  if (command != Command::Baseline && isBaseline(file))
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

Error checkOutputs(const Arguments &arguments) {
  llvm::StringSet<> taken;
  for (const auto &[format, file] : outputsOf(arguments)) {
    if (file.empty())
      continue;
    if (!isFolder(parentOf(resolveFolderOf(file))))
      return failure("cannot write {0}: its folder does not exist", file);
    if (isFolder(file))
      return failure("cannot write {0}: it is a folder", file);
    if (const StringRef kind = kindOfInput(file, arguments.command); !kind.empty())
      return failure("will not write over {0}: it is {1}; name another file", file, kind);
    if (!taken.insert(resolvePath(file)).second)
      return failure("cannot write two reports to {0}", file);
  }
  return Error::success();
}

void remark(const Report &report, const Arguments &arguments) {
  const std::string &cache = arguments.run.cacheFolder;
  // Not among the report's notices, since the report does not depend on the cache.
  if (report.files > 0 && arguments.command != Command::Merge)
    if (const std::string reason = Cache(cache).whyUnwritable(); !reason.empty())
      printRemarks(
          {.notices = {formatted("cannot write to the cache {0} ({1}), so this run's work is "
                                 "not kept; name another with --cache-dir, or give --no-cache",
                                 cache, reason)}},
          llvm::errs());
  printRemarks(report, llvm::errs());
}

ExitStatus deliver(const Report &report, const Arguments &arguments,
                   decltype(Format::print) print) {
  if (pendingSignal() != 0)
    return Trouble;
  remark(report, arguments);
  ExitStatus status = statusOf(report, arguments.failOn);
  const Format special{"", print};
  std::vector<Output> outputs = outputsOf(arguments);
  if (print != nullptr)
    outputs.front().format = &special;
  for (const Output &output : outputs)
    if (Error error = write(report, output, arguments.colour.value_or(false)))
      status = complain(std::move(error));
  return status;
}

} // namespace cuspill
