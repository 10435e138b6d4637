#include "commands/Commands.h"

#include "baseline/Compare.h"
#include "commands/MakeReport.h"
#include "report/ShardFile.h"
#include "vcs/TreeDigest.h"

#include <llvm/ADT/StringSet.h>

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
  // Each pair is compared, because a third shard may lack the file in which two differ.
  for (size_t later = 1; later < reports.size(); ++later)
    for (size_t at = 0; at < later; ++at)
      if (const auto file = firstDifference(reports[at].shard->tree, reports[later].shard->tree))
        return failure("{0} and {1} are shards of different commits: {2} differs", names[at],
                       names[later], *file);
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

std::optional<Coverage> mergedCoverage(llvm::ArrayRef<Report> parts) {
  Coverage whole;
  std::map<Omission, size_t> counts;
  for (const Report &part : parts) {
    if (!part.baseline || !part.baseline->coverage)
      return std::nullopt;
    whole.sources += part.baseline->coverage->sources;
    for (const Omission &omission : part.baseline->coverage->omissions)
      ++counts[omission];
  }
  // A file that is in no database has still been compared if another shard's source includes it.
  for (const auto &[omission, count] : counts)
    if (omission.reason != Omission::Reason::NotInDatabase || count == parts.size())
      whole.omissions.push_back(omission);
  return whole;
}

/// Lines are quoted from this checkout, so a file that is not the one analysed must not be read.
void hideOtherTexts(const CodeTree &analysed, Report &report) {
  std::set<StringRef> quoted;
  for (const Kernel &kernel : report.kernels)
    quoted.insert(kernel.location.file);
  Strings hidden;
  const CodeTree here = asFoundUnder(report.root, analysed);
  for (const auto [then, now] : llvm::zip(analysed.files, here.files))
    if (!then.digest.empty() && then.digest != now.digest) {
      report.sources.replace(then.path, "");
      if (quoted.contains(then.path))
        hidden.push_back(then.path);
    }
  // It is no notice of the report, which is the same wherever it is merged.
  if (!hidden.empty())
    llvm::errs() << printable(formatted(
        "cuspill: note: no line of {0}{1} is quoted, since this folder lacks the text that was "
        "analysed; merge in a checkout of the shards' commit\n",
        hidden.front(),
        hidden.size() > 1 ? " or of " + counted(hidden.size() - 1, "other file") : ""));
}

/// The report that the whole run would have given.
Report merged(std::vector<Report> parts) {
  Report whole{.root = parts.front().root, .sources = Sources(parts.front().root)};
  const std::optional<Coverage> coverage = mergedCoverage(parts);
  llvm::StringSet<> moved;
  for (Report &part : parts) {
    whole.files += part.files;
    moveAll(part.shard->kernels, whole.kernels);
    moveAll(part.shard->findings, whole.findings);
    moveAll(part.problems, whole.problems);
    moveAll(part.notices, whole.notices);
    moved.insert_range(part.shard->movedHere);
    if (part.baseline && whole.baseline) {
      moveAll(part.baseline->changes, whole.baseline->changes);
      whole.baseline->comparisons.merge(part.baseline->comparisons);
      moveAll(part.baseline->hunks, whole.baseline->hunks);
    } else if (part.baseline) {
      whole.baseline = std::move(part.baseline);
    }
  }
  hideOtherTexts(parts.front().shard->tree, whole);
  keepDistinct(whole.problems);
  keepDistinct(whole.notices);
  if (whole.baseline) {
    whole.baseline->coverage = coverage;
    keepDistinct(whole.baseline->hunks);
    // A kernel that moved to a source of another shard looked removed to its old source's shard.
    llvm::erase_if(whole.baseline->changes, [&](const Change &change) {
      return change.status == Change::Status::Removed && moved.contains(movedKey(change.kernel));
    });
    whole.baseline->changes = inReportOrder(std::move(whole.baseline->changes));
  }
  return summarize(std::move(whole), parts.front().shard->showKnown);
}

} // namespace

ExitStatus runMerge(const Context & /*context*/, const Invocation &invocation) {
  const Strings &files = invocation.request.selection.paths;
  std::vector<Report> parts;
  for (const std::string &file : files) {
    auto part = readShard(file);
    if (!part)
      return complain(part.takeError());
    parts.push_back(std::move(*part));
  }
  if (Error error = expectOneRun(parts, files))
    return complain(std::move(error));
  return render(merged(std::move(parts)), invocation.output);
}

} // namespace cuspill
