#include "bench/Score.h"

#include "pressure/RegisterModel.h"

#include <llvm/ADT/SetVector.h>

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

std::string rowOf(StringRef name, llvm::ArrayRef<Scored> scored,
                  llvm::function_ref<bool(const Sample &)> belongs, bool capped = false) {
  std::vector<Scored> part;
  llvm::copy_if(scored, std::back_inserter(part), [&](const Scored &each) {
    return each.sample.capped == capped && belongs(each.sample);
  });
  if (part.empty())
    return "";
  const Score s = scoreOf(part);
  return formatted("| {0} | {1} / {2} | {3} / {4} | {5} / {6} | {7} | {8} / {9} | {10:F1} |\n",
                   name, s.definitions, s.kernels, percent(s.medianError), percent(s.tailError),
                   percent(s.inRange), percent(s.medianWidth),
                   capped ? "-" : percent(s.memoryPrecision) + " / " + percent(s.memoryRecall),
                   percent(s.spillPrecision), percent(s.spillRecall), 100 * s.refuted);
}

} // namespace

Score scoreOf(llvm::ArrayRef<Scored> scored) {
  std::vector<Sample> samples;
  std::set<std::string> kernels;
  for (const Scored &each : scored) {
    samples.push_back(each.sample);
    kernels.insert(each.sample.project + each.sample.definition + each.sample.instance);
  }
  const std::vector<double> weights = weightsOf(samples);
  const auto sum = [&](auto amountOf) {
    double total = 0;
    for (const auto [each, weight] : llvm::zip(scored, weights))
      total += weight * amountOf(each.sample, each.estimate);
    return total;
  };
  std::vector<std::pair<double, double>> errors;
  std::vector<std::pair<double, double>> widths;
  for (const auto [each, weight] : llvm::zip(scored, weights)) {
    errors.emplace_back(errorOf(each.estimate.registers, each.sample.registers), weight);
    widths.emplace_back(static_cast<double>(each.estimate.high - each.estimate.low) /
                            each.sample.registers,
                        weight);
  }
  using S = const Sample &;
  using E = const Estimate &;
  const double all = sum([](S, E) { return 1; });
  const double inMemory = sum([](S s, E) { return s.inMemory; });
  const double notInMemory = sum([](S s, E) { return s.capped ? 0 : s.refuted; });
  const double spills = sum([](S s, E e) { return e.spill && s.spillBytes > 0; });
  const double warned = sum([](S, E e) { return e.spill; });
  return {.samples = scored.size(),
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
          .refuted = (notInMemory + warned - spills) / all};
}

std::string scoreTable(llvm::ArrayRef<Scored> scored, const Samples &samples) {
  const auto any = [](const Sample &) { return true; };
  std::string table = "| | Definitions / kernels | Error: median / 90th | Range: holds / width | "
                      "In memory: precision / recall | Spill: precision / recall | Refuted per 100 "
                      "|\n|---|---|---|---|---|---|---|\n";
  table += rowOf("all", scored, any);
  std::set<unsigned> archs;
  for (const Sample &sample : samples.all)
    archs.insert(sample.features[Feature::Architecture]);
  for (const std::string &project : llvm::make_first_range(samples.files))
    table += rowOf(project, scored, [&](const Sample &s) { return s.project == project; });
  for (const unsigned arch : archs)
    table += rowOf(formatted("sm_{0}", arch), scored,
                   [&](const Sample &s) { return s.features[Feature::Architecture] == arch; });
  for (const auto &[low, high] : {std::pair(1U, 31U), {32U, 63U}, {64U, 255U}})
    table += rowOf(formatted("{0} to {1} registers", low, high), scored,
                   [&](const Sample &s) { return low <= s.registers && s.registers <= high; });
  table += rowOf("under lowered caps", scored, any, /*capped=*/true);
  unsigned files = 0;
  unsigned estimated = 0;
  for (const auto &counts : llvm::make_second_range(samples.files)) {
    files += counts.first;
    estimated += counts.second;
  }
  return table + formatted("\nOf {0} files that the compiler accepts, {1} get an estimate ({2}).\n",
                           files, estimated, percent(static_cast<double>(estimated) / files));
}

std::string anchoringTable(llvm::ArrayRef<Sample> samples) {
  std::map<std::tuple<std::string, std::string, unsigned>, const Sample *> last;
  std::vector<Sample> edited;
  std::vector<std::array<unsigned, 3>> guesses;
  for (const Sample &now : samples) {
    const Sample *before = std::exchange(
        last[{now.definition, now.instance, now.features[Feature::Architecture]}], &now);
    if (before == nullptr ||
        (before->features.values == now.features.values && before->registers == now.registers))
      continue;
    edited.push_back(now);
    const Estimate plain = predict(now.features);
    guesses.push_back(
        {anchored(plain, {before->features.values, before->registers, before->spillBytes > 0})
             .registers,
         plain.registers, before->registers});
  }
  const std::vector<double> weights = weightsOf(edited);
  std::string table =
      formatted("| {0} edited definitions | Median error | 90th percentile |\n|---|---|---|\n",
                std::lround(llvm::sum_of(weights, 0.0)));
  for (const auto [way, name] : llvm::enumerate(
           std::array{"anchored estimate", "plain estimate", "the last measurement, unchanged"})) {
    std::vector<std::pair<double, double>> errors;
    for (const auto [sample, guess, weight] : llvm::zip(edited, guesses, weights))
      errors.emplace_back(errorOf(guess[way], sample.registers), weight);
    table += formatted("| {0} | {1} | {2} |\n", name, percent(quantile(errors, 0.5)),
                       percent(quantile(errors, 0.9)));
  }
  return table;
}

} // namespace cuspill::bench
