#include "worker/EditedFirst.h"

#include "model/Outline.h"
#include "support/Archive.h"
#include "support/Cache.h"
#include "support/Log.h"

#include <llvm/ADT/StringMap.h>

#include <set>

namespace cuspill {
namespace {

/// With fewer kernels to leave out, the whole estimate is nearly as quick.
constexpr size_t fewestSkipped = 8;

/// The lines between the longest common start and end of two texts.
struct Hunk {
  std::string file;
  /// In the old text. For an insertion, `last` is the line before `first`.
  unsigned first = 0;
  unsigned last = 0;
  int addedLines = 0;

  Hunk(std::string file, StringRef before, StringRef after) : file(std::move(file)) {
    const std::vector<StringRef> from = linesOf(before);
    const std::vector<StringRef> to = linesOf(after);
    const auto [fromStart, toStart] = std::ranges::mismatch(from, to);
    const auto ends = std::mismatch(from.rbegin(), std::reverse_iterator(fromStart), to.rbegin(),
                                    std::reverse_iterator(toStart));
    first = fromStart - from.begin() + 1;
    last = from.rend() - ends.first;
    addedLines = static_cast<int>(to.size()) - static_cast<int>(from.size());
  }

  void move(unsigned &line) const { line += line > last ? addedLines : 0; }

  template <class Value> void moveLocationsIn(Value &value) const {
    forEachPart<Location>(value, [&](Location &place) {
      if (place.file == file)
        move(place.line);
    });
  }
};

/// The one file that has changed since the draft, if that is an open one.
std::optional<Hunk> onlyEdit(const Draft &draft, const EstimateRequest &request) {
  std::optional<Hunk> hunk;
  for (const Lookup &lookup : draft.estimate.lookups) {
    const std::string path = request.paths.local(lookup.path);
    if (stillHolds({path, lookup.found, lookup.digest}, request.buffers))
      continue;
    const Buffer *now = findBuffer(request.buffers, path);
    const auto before = currentBytes(draft.buffers, path);
    if (hunk || now == nullptr || !before || digest({*before}) != lookup.digest)
      return std::nullopt;
    hunk.emplace(request.paths.locate(path).file, *before, now->text);
  }
  return hunk;
}

/// The innermost function whose lines hold the hunk, or null.
const OutlineFunction *functionAround(const Hunk &hunk, const Outline &outline) {
  const OutlineFunction *found = nullptr;
  for (const OutlineFunction &function : outline.functions)
    if (function.location.file == hunk.file &&
        function.location.line <= std::min(hunk.first, hunk.last) &&
        std::max(hunk.first, hunk.last) <= function.lastLine &&
        (found == nullptr || found->location < function.location))
      found = &function;
  return found;
}

} // namespace

std::optional<EditedFirst> EditedFirst::plan(Draft draft, const EstimateRequest &request) {
  const auto hunk =
      draft.estimate.kernels.size() > fewestSkipped ? onlyEdit(draft, request) : std::nullopt;
  auto outline = hunk ? unpack<Outline>(draft.estimate.outline) : std::nullopt;
  const OutlineFunction *function = outline ? functionAround(*hunk, *outline) : nullptr;
  if (function == nullptr)
    return std::nullopt;

  EditedFirst plan;
  plan.earlier = std::move(draft.estimate);
  std::set<Instantiation> needed;
  std::set<Instantiation> others;
  size_t leftOut = 0;
  for (const auto [kernel, chain] : llvm::zip(plan.earlier.known, plan.earlier.chains)) {
    const bool edited = llvm::any_of(kernel.lines, [&](const Location &line) {
      return line.file == hunk->file && function->location.line <= line.line &&
             line.line <= function->lastLine;
    });
    plan.isEdited.push_back(edited);
    (edited ? needed : others).insert(chain.begin(), chain.end());
    leftOut += !edited && !chain.empty() ? 1 : 0;
  }
  if (leftOut < fewestSkipped)
    return std::nullopt;
  vlog("the edit is in '{0}', so {1} will wait", function->name, counted(leftOut, "kernel"));
  std::ranges::set_difference(others, needed, std::back_inserter(plan.skipped));

  hunk->moveLocationsIn(plan.earlier.kernels);
  hunk->moveLocationsIn(plan.earlier.known);
  // The next edit needs only the functions' extents.
  Outline extents;
  for (const OutlineFunction &each : outline->functions) {
    extents.functions.push_back({each.name, each.location, each.lastLine});
    if (each.location.file == hunk->file)
      hunk->move(extents.functions.back().lastLine);
  }
  hunk->moveLocationsIn(extents);
  plan.earlier.outline = pack(std::move(extents));
  return plan;
}

std::optional<FileEstimate> EditedFirst::complete(FileEstimate partial) && {
  llvm::StringMap<size_t> fresh;
  for (const auto [at, kernel] : llvm::enumerate(partial.kernels))
    fresh[kernel.symbol] = at;
  for (auto [at, kernel] : llvm::enumerate(earlier.kernels)) {
    const auto found = fresh.find(kernel.symbol);
    if (found == fresh.end() && isEdited[at])
      return std::nullopt;
    if (found == fresh.end())
      continue;
    EstimatedKernel &now = partial.kernels[found->second];
    now.launches = std::move(kernel.launches);
    now.origin = std::move(kernel.origin);
    kernel = std::move(now);
    earlier.known[at] = std::move(partial.known[found->second]);
    earlier.keys[at] = earlier.known[at].key;
    fresh.erase(found);
  }
  if (!fresh.empty())
    return std::nullopt;
  earlier.lookups = std::move(partial.lookups);
  earlier.errors = std::move(partial.errors);
  earlier.code = std::move(partial.code);
  earlier.partial = true;
  return std::move(earlier);
}

} // namespace cuspill
