#include "commands/Merge.h"

#include "baseline/Compare.h"
#include "checks/RunChecks.h"
#include "support/Cache.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

Error expectOneRun(llvm::ArrayRef<Report> reports, const Strings &names) {
  const Shard &first = *reports.front().shard;
  std::map<unsigned, std::string> seen;
  for (const auto [report, name] : llvm::zip(reports, names)) {
    const Shard &shard = *report.shard;
    if (shard.run != first.run || shard.count != first.count)
      return failure("{0} and {1} are shards of different runs: their sources, targets, options or "
                     "number of shards differ",
                     names.front(), name);
    if (const auto [other, added] = seen.emplace(shard.index, name); !added)
      return failure("{0} and {1} are both shard {2}/{3}", other->second, name, shard.index,
                     shard.count);
  }
  constexpr size_t mostNamed = 8;
  Strings missing;
  for (unsigned index = 1; index <= first.count && missing.size() < mostNamed; ++index)
    if (!seen.contains(index))
      missing.push_back(formatted("{0}/{1}", index, first.count));
  if (first.count - seen.size() > missing.size())
    missing.push_back(counted(first.count - seen.size() - missing.size(), "other"));
  if (!missing.empty())
    return failure("{0} {1} missing, so some files would pass unchecked",
                   (missing.size() == 1 ? "shard " : "shards ") + listed(missing),
                   missing.size() == 1 ? "is" : "are");
  return Error::success();
}

template <class Value> void moveAll(std::vector<Value> &from, std::vector<Value> &to) {
  std::ranges::move(from, std::back_inserter(to));
}

template <class Value> void keepDistinct(std::vector<Value> &values) {
  llvm::sort(values);
  values.erase(llvm::unique(values), values.end());
}

} // namespace

Shard keepShard(std::vector<Unit> &units, const RunOptions &options) {
  Strings run{formatted("{0} {1} {2} {3}", options.estimate, options.measure, options.showKnown,
                        fileNameOf(options.baselineFile) + options.againstRevision)};
  std::map<std::string, size_t> positions;
  for (const Unit &unit : units) {
    positions.try_emplace(unit.source, positions.size());
    run.push_back(unit.source);
    run.push_back(currentBytes({}, unit.command().file).value_or(""));
    llvm::append_range(run, unit.command().codeFlags);
    for (const Job &job : unit.jobs)
      run.push_back(job.target.label() + job.target.toolkit);
  }
  llvm::erase_if(units, [&](const Unit &unit) {
    return positions[unit.source] % options.shards != options.shard - 1;
  });
  return {options.shard, options.shards, digest(run), options.showKnown};
}

Expected<Report> merged(std::vector<Report> reports, const Strings &names) {
  if (Error error = expectOneRun(reports, names))
    return error;
  Report whole{.root = reports.front().root, .sources = Sources(reports.front().root)};
  Strings moved;
  for (Report &part : reports) {
    whole.files += part.files;
    moveAll(part.shard->kernels, whole.kernels);
    moveAll(part.shard->findings, whole.findings);
    moveAll(part.shard->movedHere, moved);
    moveAll(part.problems, whole.problems);
    moveAll(part.notices, whole.notices);
    if (part.baseline && whole.baseline)
      moveAll(part.baseline->changes, whole.baseline->changes);
    else if (part.baseline)
      whole.baseline = std::move(part.baseline);
  }
  keepDistinct(whole.problems);
  keepDistinct(whole.notices);
  if (whole.baseline) {
    llvm::erase_if(whole.baseline->changes, [&](const Change &change) {
      return change.status == Change::Status::Removed &&
             llvm::is_contained(moved, change.source + " " + change.kernel);
    });
    sortChanges(whole.baseline->changes);
  }
  summarise(whole, reports.front().shard->showKnown);
  return whole;
}

} // namespace cuspill
