#include "bench/Score.h"

#include <cmath>
#include <set>

namespace cuspill::bench {
namespace {

double errorOf(unsigned estimated, unsigned measured) {
  return std::abs(1 - static_cast<double>(estimated) / measured);
}

std::string percent(double share) {
  return std::isnan(share) ? "-" : formatted("{0:F1}%", 100 * share);
}

std::string rowOf(StringRef name, llvm::ArrayRef<Sample> samples,
                  llvm::function_ref<bool(const Sample &)> belongs, bool capped = false) {
  std::vector<Sample> part;
  llvm::copy_if(samples, std::back_inserter(part),
                [&](const Sample &each) { return each.capped == capped && belongs(each); });
  if (part.empty())
    return "";
  const Score s = scoreOf(part);
  return formatted(
      "| {0} | {1} / {2} | {3} / {4} | {5} / {6} | {7} | {8} / {9} | {10:F1} | {11} |\n", name,
      s.definitions, s.kernels, percent(s.medianError), percent(s.tailError), percent(s.inRange),
      percent(s.medianWidth),
      capped ? "-" : percent(s.memoryPrecision) + " / " + percent(s.memoryRecall),
      percent(s.spillPrecision), percent(s.spillRecall), 100 * s.refuted, percent(s.assembled));
}

} // namespace

Score scoreOf(llvm::ArrayRef<Sample> samples) {
  std::set<std::string> kernels;
  for (const Sample &each : samples) {
    kernels.insert(each.project + each.definition + each.instance);
  }
  const std::vector<double> weights = weightsOf(samples);
  const auto sum = [&](auto amountOf) {
    double total = 0;
    for (const auto [each, weight] : llvm::zip(samples, weights))
      total += weight * amountOf(each, each.estimate);
    return total;
  };
  std::vector<std::pair<double, double>> errors;
  std::vector<std::pair<double, double>> widths;
  for (const auto [each, weight] : llvm::zip(samples, weights)) {
    errors.emplace_back(errorOf(each.estimate.registers, each.registers), weight);
    widths.emplace_back(
        static_cast<double>(each.estimate.high - each.estimate.low) / each.registers, weight);
  }
  using S = const Sample &;
  using E = const Estimate &;
  const double all = sum([](S, E) { return 1; });
  const double inMemory = sum([](S s, E) { return s.inMemory; });
  const double notInMemory = sum([](S s, E) { return s.capped ? 0 : s.refuted; });
  const double spills = sum([](S s, E e) { return e.spill && s.spillBytes > 0; });
  const double warned = sum([](S, E e) { return e.spill; });
  return {.samples = samples.size(),
          .kernels = kernels.size(),
          .definitions = static_cast<size_t>(std::lround(all)),
          .medianError = quantile(errors, 0.5),
          .tailError = quantile(errors, 0.9),
          .inRange =
              sum([](S s, E e) { return e.low <= s.registers && s.registers <= e.high; }) / all,
          .medianWidth = quantile(widths, 0.5),
          .memoryPrecision = inMemory / (inMemory + notInMemory),
          .memoryRecall = inMemory / (inMemory + sum([](S s, E) { return s.missed; })),
          .spillPrecision = spills / warned,
          .spillRecall = spills / sum([](S s, E) { return s.spillBytes > 0; }),
          .refuted = (notInMemory + warned - spills) / all,
          .assembled = sum([](S, E e) { return e.method == EstimateMethod::Assembled; }) / all};
}

std::string scoreTable(const Samples &samples) {

  const auto any = [](const Sample &) { return true; };
  std::string table = "| | Definitions / kernels | Error: median / 90th | Range: holds / width | "
                      "In memory: precision / recall | Spill: precision / recall | Refuted per 100 "
                      "| Assembled |\n|---|---|---|---|---|---|---|---|\n";
  table += rowOf("all", samples.all, any);
  std::set<unsigned> archs;
  for (const Sample &sample : samples.all)
    archs.insert(sample.arch);
  for (const std::string &project : llvm::make_first_range(samples.files))
    table += rowOf(project, samples.all, [&](const Sample &s) { return s.project == project; });
  for (const unsigned arch : archs)
    table += rowOf(formatted("sm_{0}", arch), samples.all,
                   [&](const Sample &s) { return s.arch == arch; });
  for (const auto &[low, high] : {std::pair(1U, 31U), {32U, 63U}, {64U, 255U}})
    table += rowOf(formatted("{0} to {1} registers", low, high), samples.all,
                   [&](const Sample &s) { return low <= s.registers && s.registers <= high; });
  table += rowOf("under lowered caps", samples.all, any, /*capped=*/true);
  unsigned files = 0;
  unsigned estimated = 0;
  for (const auto &counts : llvm::make_second_range(samples.files)) {
    files += counts.first;
    estimated += counts.second;
  }
  return table + formatted("\nOf {0} files that the compiler accepts, {1} get an estimate ({2}).\n",
                           files, estimated, percent(static_cast<double>(estimated) / files));
}

} // namespace cuspill::bench
