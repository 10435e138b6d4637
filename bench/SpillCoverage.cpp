#include "bench/SpillCoverage.h"

namespace cuspill::bench {

void SpillCoverage::add(const Analysed &project) {
  Row row{.project = project.name};
  for (const Kernel &kernel : project.kernels)
    for (const TargetFacts &facts : kernel.targets) {
      if (facts.spillBytes() == 0 || kernel.location.library)
        continue;
      ++row.kernels;
      if (facts.spills() == nullptr) {
        row.bytes += facts.spillBytes();
        llvm::errs() << printable(formatted("no spills were found in {0}\n", definitionOf(kernel)));
        continue;
      }
      for (const SpilledValue &value : facts.spills()->values) {
        row.bytes += value.bytes;
        row.placed += value.location.known() && !value.location.library ? value.bytes : 0;
        row.named[value.role] += value.name.empty() ? 0 : value.bytes;
      }
    }
  rows.push_back(std::move(row));
}

std::string SpillCoverage::table() const {
  std::vector<Row> all = rows;
  Row total{.project = "all"};
  for (const Row &row : rows) {
    total.kernels += row.kernels;
    total.bytes += row.bytes;
    total.placed += row.placed;
    for (const auto &[role, bytes] : row.named)
      total.named[role] += bytes;
  }
  all.push_back(std::move(total));
  std::string text =
      "| Project | Spilling kernels | Bytes | With a line | With a name | The variable "
      "| A partial result | An address or a load |\n|---|---|---|---|---|---|---|---|\n";
  for (Row &row : all) {
    const auto share = [&](uint64_t bytes) {
      return row.bytes == 0 ? "-" : formatted("{0}%", 100 * bytes / row.bytes);
    };
    const uint64_t itself = row.named[ValueRole::Variable];
    const uint64_t partial = row.named[ValueRole::PartialResult];
    const uint64_t through = row.named[ValueRole::Address] + row.named[ValueRole::Loaded];
    text += formatted("| {0} | {1} | {2} | {3} | {4} | {5} | {6} | {7} |\n", row.project,
                      row.kernels, row.bytes, share(row.placed), share(itself + partial + through),
                      share(itself), share(partial), share(through));
  }
  return text;
}

} // namespace cuspill::bench
