#include "vcs/Copies.h"

#include "support/Log.h"
#include "vcs/DiskMirror.h"
#include "vcs/Git.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

namespace {

class PatchedMirror final : public DiskMirror {
public:
  PatchedMirror(std::map<std::string, std::string> patched, ScratchFolder scratch)
      : DiskMirror(std::move(scratch)), texts(std::move(patched)) {}

  void provideAll() override {
    linkTheRest([](const std::string &) { return true; });
  }
  Strings consulted() const override { return {nodes.keys().begin(), nodes.keys().end()}; }
  Expected<Strings> differences() override {
    const auto paths = llvm::make_first_range(texts);
    return Strings(paths.begin(), paths.end());
  }
  /// It does not come from version control.
  bool tracks(const std::string & /*path*/) override { return false; }

private:
  Expected<std::string> contentsOf(const std::string &path, const Node &node) override {
    return texts.contains(path) ? texts.at(path) : DiskMirror::contentsOf(path, node);
  }

  const std::map<std::string, std::string> texts;
};

} // namespace

Expected<Snapshot> snapshotWith(std::map<std::string, std::string> texts) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const auto mirror = std::make_shared<PatchedMirror>(std::move(texts), std::move(*scratch));
  // They are written at once, so that provideAll() never links to the original of one.
  for (const std::string &path : llvm::cantFail(mirror->differences()))
    if (!mirror->provide(path, Mirror::Reach::Certain))
      return failure("cannot copy {0}: {1}", path,
                     mirror->failures().empty() ? "it is gone"
                                                : mirror->failures().begin()->second);
  return Snapshot{mirror};
}

std::vector<Hunk> hunksBetween(const std::string &before, const std::string &after,
                               const std::string &name) {
  constexpr size_t mostRemoved = 20;
  if (!exists(before) || readIfPresent(before) == readIfPresent(after))
    return {};
  const auto diff =
      valueOrLog(run(git("/", {"diff", "--no-index", "--no-ext-diff", "--no-color", "--unified=0",
                               "--ignore-all-space", "--", before, after})),
                 "cannot find the changed lines of " + after);
  std::vector<Hunk> hunks;
  for (const StringRef line : linesOf(diff ? StringRef(diff->out) : "")) {
    if (line.starts_with("-") && !hunks.empty() && hunks.back().removed.size() < mostRemoved)
      hunks.back().removed.push_back(line.drop_front().str());
    if (!line.starts_with("@@ ")) // @@ -3,2 +3,4 @@
      continue;
    const auto [start, length] = line.split(" +").second.split(' ').first.split(',');
    unsigned first = 0;
    unsigned count = 1;
    llvm::to_integer(start, first, 10);
    llvm::to_integer(length, count, 10);
    hunks.push_back({name, count == 0 ? first + 1 : first, count});
  }
  return hunks;
}

} // namespace cuspill
