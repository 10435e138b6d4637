#include "bench/Causes.h"
#include "bench/Collect.h"
#include "bench/KnownAnswers.h"
#include "bench/Score.h"
#include "bench/Speed.h"
#include "bench/SpillCoverage.h"
#include "cli/Arguments.h"
#include "support/Log.h"

#include <llvm/Support/FileSystem.h>

namespace cuspill::bench {
namespace {

constexpr const char *usage = R"(usage:
  cuspill-bench accuracy PROJECT... [--save FILE.tsv] [--plot FILE.svg] [--no-caps]
  cuspill-bench causes PROJECT...
  cuspill-bench spills PROJECT...
  cuspill-bench names
  cuspill-bench speed DATABASE [SOURCE_TO_EDIT...] [--cold]
  cuspill-bench binaries FILE...
  cuspill-bench scaling
  cuspill-bench large
A project is [NAME=]PATH: a compile database, a build folder, a folder of sources, or for 'accuracy'
saved samples. The options of 'cuspill check' apply, such as --arch, -j and flags after --.)";

/// Takes the option out of the words.
std::string take(Strings &words, StringRef option, bool hasValue = true) {
  const auto at = llvm::find(words, option);
  const int length = hasValue ? 2 : 1;
  if (words.end() - at < length)
    return "";
  std::string value = at[length - 1];
  words.erase(at, at + length);
  return value;
}

Expected<Samples> samplesOf(const Context &context, CheckRequest request, const Strings &projects,
                            bool capped) {
  constexpr size_t mostInstances = 24;
  if (request.depth.estimating == Estimating::Assembled)
    request.depth.estimating = Estimating::AlwaysAssembled;
  request.depth.readsSass = false;
  Samples samples;
  for (const std::string &operand : projects) {
    if (operand.ends_with(".tsv")) {
      if (Error error = readSamples(operand, samples))
        return error;
      continue;
    }
    auto project = analyseProject(context, operand, request, mostInstances);
    if (!project)
      return project.takeError();
    addSamples(*project, samples);
    if (capped)
      addCappedSamples(*project, context, samples);
  }
  return samples;
}

struct AccuracyOptions {
  std::string save;
  std::string plot;
  bool capped = true;
};

Expected<std::string> accuracy(const Context &context, const CheckRequest &request,
                               const Strings &projects, const AccuracyOptions &wanted) {
  auto samples = samplesOf(context, request, projects, wanted.capped);
  if (!samples)
    return samples.takeError();

  const auto write = [](const std::string &file, auto contents) {
    return file.empty() ? Error::success() : writeAtomically(file, contents());
  };
  if (Error error = write(wanted.save, [&] { return printSamples(*samples); }))
    return error;
  if (Error error = write(wanted.plot, [&] { return plotOf(samples->all); }))
    return error;

  return scoreTable(*samples);
}

Expected<std::string> causes(const Context &context, CheckRequest request,
                             const Strings &projects) {
  request.depth.detail = EstimateDetail::Profile;
  request.depth.explains = "*";
  CauseTrials trials;
  for (const std::string &operand : projects) {
    auto project = analyseProject(context, operand, request, 1);
    if (!project)
      return project.takeError();
    trials.add(*project, context);
  }
  return trials.table();
}

Expected<std::string> spills(const Context &context, const CheckRequest &request,
                             const Strings &projects) {
  constexpr size_t mostInstances = 2;
  SpillCoverage coverage;
  for (const std::string &operand : projects) {
    auto project = analyseProject(context, operand, request, mostInstances);
    if (!project)
      return project.takeError();
    coverage.add(*project);
  }
  return coverage.table();
}

Expected<std::string> runBench(const std::string &folder, Strings words) {
  const AccuracyOptions wanted{take(words, "--save"), take(words, "--plot"),
                               take(words, "--no-caps", false).empty()};
  const bool coldOnly = !take(words, "--cold", false).empty();
  if (words.empty())
    return failure("{0}", usage);
  const std::string command = std::exchange(words.front(), "check");
  auto arguments = parseArguments(words, defaultSettings(joinPath(folder, "cuspill")));
  if (!arguments)
    return arguments.takeError();
  if (arguments->verbose)
    setLogSink(logToStandardError());
  arguments->settings.showProgress = command != "speed" && command != "scaling";
  const Context context(arguments->settings);
  const Strings operands = std::exchange(arguments->selection().paths, {});
  const CheckRequest &request = arguments->request;
  if (command == "scaling")
    return scalingTable(context, request);
  if (command == "names")
    return namesTable(context, request);
  if (command == "large")
    return largeProjectTable(context);
  if (operands.empty() || arguments->command == Command::Help)
    return failure("{0}", usage);
  if (command == "accuracy")
    return accuracy(context, request, operands, wanted);
  if (command == "binaries")
    return binariesTable(context, operands);
  if (command == "causes")
    return causes(context, request, operands);
  if (command == "spills")
    return spills(context, request, operands);
  if (command == "speed")
    return speedTable(operands.front(), {operands.begin() + 1, operands.end()}, context, request,
                      coldOnly);
  return failure("{0}", usage);
}

} // namespace

} // namespace cuspill::bench

int main(int argc, char **argv) {
  using namespace cuspill;
  static int anchor;
  stopChildrenOnSignal();
  auto table = bench::runBench(parentOf(llvm::sys::fs::getMainExecutable(argv[0], &anchor)),
                               Strings(argv + 1, argv + argc));
  if (!table) {
    llvm::errs() << printable(llvm::toString(table.takeError())) << "\n";
    return 2;
  }
  llvm::outs() << *table;
  return 0;
}
