#include "timing/CompareRuns.h"

#include <algorithm>
#include <cmath>

namespace cuspill {
namespace {

using Verdict = Timing::Verdict;
/// The key is the kernel's signature without the change, and the shape.
using Shapes = std::map<std::pair<std::string, std::string>, LaunchTimes>;

/// Two builds of one source can differ by less than this, however steady each is.
constexpr double leastChange = 0.02;

Shapes shapesOf(const RecordedRun &run, llvm::ArrayRef<TimedKernel> kernels, bool changed) {
  Shapes shapes;
  for (const auto &[launch, times] : run.kernels)
    for (const TimedKernel &kernel : kernels) {
      const bool renamed = changed && !kernel.signatureAfter.empty();
      if (kernel.signature.empty()
              ? launch.name == kernel.name
              : launch.signature == (renamed ? kernel.signatureAfter : kernel.signature))
        shapes[{renamed ? kernel.signature : launch.signature, launch.shape}] = times;
    }
  return shapes;
}

/// Those of the first run that every other has too.
Shapes commonTo(llvm::ArrayRef<Shapes> runs) {
  Shapes common = runs.front();
  std::erase_if(common, [&](const auto &entry) {
    return llvm::any_of(runs, [&](const Shapes &run) { return !run.contains(entry.first); });
  });
  return common;
}

/// The mean time of a launch in each run, sorted.
std::vector<double> timesOf(llvm::ArrayRef<Shapes> runs, const Shapes &weights, uint64_t launches) {
  std::vector<double> times;
  for (const Shapes &run : runs) {
    double &mean = times.emplace_back();
    for (const auto &[key, weight] : weights)
      mean +=
          run.at(key).meanNs * static_cast<double>(weight.launches) / static_cast<double>(launches);
  }
  llvm::sort(times);
  return times;
}

double medianOf(llvm::ArrayRef<double> sorted) {
  return (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
}

/// The pairs of runs in which the side that should be faster is not: the Mann-Whitney statistic.
size_t upsetsOf(llvm::ArrayRef<double> faster, llvm::ArrayRef<double> slower) {
  size_t upsets = 0;
  for (const double time : faster)
    upsets += llvm::count_if(slower, [&](double other) { return other <= time; });
  return upsets;
}

/// By chance, 5 runs of one side all beat 5 of the other once in 252 times, and 9 runs have at most
/// 9 upsets once in 500. That many allow for one disturbed run.
RunComparison judge(Timing timing, llvm::ArrayRef<double> before, llvm::ArrayRef<double> after) {
  const double change = medianOf(after) / medianOf(before) - 1;
  const auto [faster, slower] = change < 0 ? std::pair(after, before) : std::pair(before, after);
  const size_t upsets = upsetsOf(faster, slower);
  const bool isLast = timing.runs >= mostRuns;
  const bool isLarge = std::abs(change) >= leastChange;
  const bool isClear = timing.runs >= fewestRuns && isLarge && upsets <= (isLast ? mostRuns : 0);
  const Verdict direction = change < 0 ? Verdict::Faster : Verdict::Slower;
  timing.verdict = isClear ? direction : Verdict::Same;
  return {timing, isLast || isClear || (timing.runs >= fewestRuns && !isLarge)};
}

} // namespace

bool launchesAny(const RecordedRun &run, llvm::ArrayRef<TimedKernel> kernels) {
  return !shapesOf(run, kernels, /*changed=*/false).empty();
}

RunComparison compareRuns(llvm::ArrayRef<RecordedRun> before, llvm::ArrayRef<RecordedRun> after,
                          llvm::ArrayRef<TimedKernel> kernels) {
  const auto shapesIn = [&](llvm::ArrayRef<RecordedRun> runs, bool changed) {
    std::vector<Shapes> all;
    for (const RecordedRun &run : runs)
      all.push_back(shapesOf(run, kernels, changed));
    return all;
  };
  const std::vector<Shapes> was = shapesIn(before, false);
  const std::vector<Shapes> is = shapesIn(after, true);
  const Shapes steady = commonTo(was);
  Shapes compared = commonTo({steady, commonTo(is)});

  Timing timing{.runs = static_cast<unsigned>(after.size())};
  const auto isLost = [&](const auto &entry) {
    return llvm::none_of(is, [&](const Shapes &run) { return run.contains(entry.first); });
  };
  const auto isKnown = [&](const auto &entry) { return steady.contains(entry.first); };
  const auto lost = llvm::find_if(steady, isLost);
  // A program may ignore a launch's error. One with random sizes needs a few runs to be told apart.
  const bool losesLaunches = lost != steady.end() && llvm::all_of(is.back(), isKnown) &&
                             (is.back().empty() || timing.runs >= fewestRuns);
  if (!after.back().failure.empty())
    timing.remark = "with this change the command " + after.back().failure;
  else if (losesLaunches)
    timing.remark = formatted("with this change the launch {0} of {1} no longer runs",
                              lost->first.second, lost->first.first);
  if (!timing.remark.empty())
    timing.verdict = Verdict::Failed;
  else if (compared.empty())
    timing.remark = "no launch has the same grid, block and shared memory in every run, with the "
                    "change and without it";
  if (!timing.remark.empty())
    return {timing, true};

  for (const LaunchTimes &times : llvm::make_second_range(compared))
    timing.launches += times.launches;
  if (compared.size() < was.front().size())
    timing.remark = formatted("only {0} of {1} are the same in every run", compared.size(),
                              counted(was.front().size(), "launch shape"));
  const std::vector<double> timesBefore = timesOf(was, compared, timing.launches);
  const std::vector<double> timesAfter = timesOf(is, compared, timing.launches);
  timing.beforeNs = std::llround(medianOf(timesBefore));
  timing.afterNs = std::llround(medianOf(timesAfter));
  for (const std::vector<double> &times : {timesBefore, timesAfter})
    timing.spread = std::max(timing.spread, (times.back() - times.front()) / medianOf(times));
  return judge(std::move(timing), timesBefore, timesAfter);
}

} // namespace cuspill
