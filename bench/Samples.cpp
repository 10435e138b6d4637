#include "bench/Samples.h"

#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill::bench {
namespace {

constexpr StringRef filesMark = "#files";

constexpr StringRef header =
    "project\tdefinition\tinstance\tcapped\tregisters\tspill_bytes\tin_memory\t"
    "refuted\tmissed\tarch\testimate\tlow\thigh\tspill\tassembled";
constexpr size_t numbersInSample = 12;

} // namespace

std::vector<double> weightsOf(llvm::ArrayRef<Sample> samples) {
  const auto keyOf = [](const Sample &sample) {
    return std::tuple(StringRef(sample.project), StringRef(sample.definition), sample.capped);
  };
  std::map<std::tuple<StringRef, StringRef, bool>, unsigned> counts;
  for (const Sample &sample : samples)
    ++counts[keyOf(sample)];
  std::vector<double> weights;
  for (const Sample &sample : samples)
    weights.push_back(1.0 / counts[keyOf(sample)]);
  return weights;
}

double quantile(std::vector<std::pair<double, double>> weighted, double share) {
  llvm::sort(weighted);
  double rest = share * llvm::sum_of(llvm::make_second_range(weighted), 0.0);
  for (const auto &[value, weight] : weighted)
    if (rest -= weight; rest <= 0)
      return value;
  return weighted.empty() ? 0 : weighted.back().first;
}

std::string printSamples(const Samples &samples) {
  std::string text = header.str() + "\n";
  for (const auto &[project, files] : samples.files)
    text += formatted("{0}\t{1}\t{2}\t{3}\n", filesMark, project, files.first, files.second);
  for (const Sample &s : samples.all)
    text += formatted(
        "{0}\t{1}\t{2}\t{3:D}\t{4}\t{5}\t{6}\t{7}\t{8}\t{9}\t{10}\t{11}\t{12}\t{13:D}\t{14:D}\n",
        s.project, s.definition, s.instance, s.capped, s.registers, s.spillBytes, s.inMemory,
        s.refuted, s.missed, s.arch, s.estimate.registers, s.estimate.low, s.estimate.high,
        s.estimate.spill, s.estimate.method == EstimateMethod::Assembled);
  return text;
}

Error readSamples(const std::string &path, Samples &into) {
  auto text = readText(path);
  if (!text)
    return text.takeError();
  const std::vector<StringRef> lines = linesOf(*text);
  if (lines.empty() || lines.front() != header)
    return failure("{0} has other columns than this benchmark's; collect it again", path);
  for (const auto [at, line] : llvm::enumerate(llvm::drop_begin(lines))) {
    const auto cells = llvm::to_vector(llvm::split(line, '\t'));
    const size_t texts = cells.front() == filesMark ? 2 : 3;
    std::vector<unsigned> numbers;
    const bool numeric =
        cells.size() > texts && llvm::all_of(llvm::drop_begin(cells, texts), [&](StringRef cell) {
          return llvm::to_integer(cell, numbers.emplace_back(), 10);
        });
    if (numeric && texts == 2 && numbers.size() == 2)
      into.files[cells[1].str()] = {numbers[0], numbers[1]};
    else if (numeric && numbers.size() == numbersInSample && numbers[1] != 0)
      into.all.push_back(
          {cells[0].str(),
           cells[1].str(),
           cells[2].str(),
           numbers[0] != 0,
           numbers[1],
           numbers[2],
           numbers[3],
           numbers[4],
           numbers[5],
           numbers[6],
           {.registers = numbers[7],
            .low = numbers[8],
            .high = numbers[9],
            .spill = numbers[10] != 0,
            .method = numbers[11] != 0 ? EstimateMethod::Assembled : EstimateMethod::Model}});
    else if (!line.empty())
      return failure("{0}:{1}: this is no sample", path, at + 2);
  }
  return Error::success();
}

} // namespace cuspill::bench
