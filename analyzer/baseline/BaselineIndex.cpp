#include "baseline/BaselineIndex.h"

#include "baseline/BaselineFile.h"
#include "support/Log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace cuspill {

namespace {

constexpr size_t smallFileBytes = 100'000;

/// Whether one of the entry's kernels has one of the names or the fingerprints.
bool mentions(StringRef entry, const llvm::StringSet<> &clues) {
  return llvm::any_of(llvm::split(entry, '\n'), [&](StringRef line) {
    line = line.trim();
    if (line.consume_front("- name: "))
      return clues.contains(unqualifiedName(line.trim('"')));
    return line.consume_front("fingerprint: ") && clues.contains(line.trim('"'));
  });
}

/// The names and fingerprints of the kernels that have no record under their own source.
llvm::StringSet<> cluesToNewKernels(const Results &results, const Baseline &records) {
  std::set<std::pair<StringRef, StringRef>> recorded;
  for (const UnitRecord &unit : records)
    for (const KernelRecord &kernel : unit.kernels)
      recorded.emplace(unit.source, kernel.id.signature);
  llvm::StringSet<> clues;
  for (const Kernel &kernel : results.kernels) {
    if (recorded.contains({kernel.id.source, kernel.id.signature}))
      continue;
    clues.insert(unqualifiedName(kernel.id.name));
    for (const TargetFacts &facts : kernel.targets)
      if (facts.measured)
        clues.insert(facts.measured->code.fingerprint);
  }
  return clues;
}

} // namespace

Expected<BaselineIndex> BaselineIndex::open(const std::string &path, const Snapshot &snapshot) {
  const PhaseTimer timer("opening " + path);
  auto text = readBaselineText(path, snapshot);
  if (!text)
    return text.takeError();
  BaselineIndex index;
  index.path = path;
  index.text = std::move(*text);
  const bool indexed = index.text.size() > smallFileBytes && index.findEntries();
  auto records = indexed ? index.parse(std::vector<bool>(index.entries.size()))
                         : parseBaseline(index.text, path);
  if (!records)
    return records.takeError();
  if (!indexed)
    index.whole = std::move(*records);
  return index;
}

/// Returns false at anything unexpected, such as a merge conflict's marker.
bool BaselineIndex::findEntries() {
  for (StringRef line : llvm::split(text, '\n')) {
    const size_t offset = line.data() - text.data();
    const bool inEntry = !entries.empty() && entries.back().end == 0;
    if (inEntry && line.starts_with("    "))
      continue;
    if (inEntry)
      entries.back().end = offset;
    line = line.rtrim('\r');
    if (line.consume_front("  - source: ")) {
      if (!entries.empty() && entries.back().end != offset)
        return false;
      const bool quoted = line.starts_with("\"") && line.ends_with("\"") && line.size() > 1;
      entries.push_back({quoted ? unescaped(line.drop_front().drop_back()) : line.str(), offset});
      if (line.starts_with("'") || line.contains("\\x") || line.contains("\\u"))
        return false;
    } else if (!entries.empty() && !line.empty() && line != "complete: true") {
      return false;
    }
  }
  return !entries.empty() && entries.back().end != 0;
}

Expected<Baseline> BaselineIndex::parse(const std::vector<bool> &wanted) const {
  std::string part = text.substr(0, entries.front().begin);
  for (const auto [entry, isWanted] : llvm::zip(entries, wanted))
    if (isWanted)
      part += textOf(entry);
  auto records = parseBaseline(part + text.substr(entries.back().end), path);
  if (records)
    return records;
  logIfError(records.takeError(), "reading all of the baseline, to name the line that is wrong");
  return parseBaseline(text, path);
}

Expected<Baseline>
BaselineIndex::recordsFor(const Results &results,
                          llvm::function_ref<bool(const std::string &)> alsoWanted) const {
  if (whole)
    return *whole;
  std::set<std::string> sources = results.analysedSources;
  std::set<std::string> archs;
  for (const Kernel &kernel : results.kernels) {
    sources.insert(kernel.id.source);
    for (const TargetFacts &facts : kernel.targets)
      archs.insert("- arch: " + facts.target.arch.name());
  }
  // One entry for each architecture shows that the baseline covers it.
  std::vector<bool> wanted;
  for (const Entry &entry : entries) {
    const bool showsArch =
        std::erase_if(archs, [&](const std::string &line) {
          return textOf(entry).contains(line + "\n") || textOf(entry).contains(line + "\r");
        }) > 0;
    wanted.push_back(wanted.empty() || showsArch || sources.contains(entry.source) ||
                     alsoWanted(entry.source));
  }
  auto records = parse(wanted);
  const llvm::StringSet<> clues =
      records ? cluesToNewKernels(results, *records) : llvm::StringSet<>();
  if (clues.empty())
    return records;
  for (const auto [at, entry] : llvm::enumerate(entries))
    wanted[at] = wanted[at] || mentions(textOf(entry), clues);
  return parse(wanted);
}

} // namespace cuspill
