#include "vcs/Copies.h"

#include "vcs/DiskMirror.h"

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

protected:
  Expected<std::string> contentsOf(const std::string &path, const Node &node) override {
    return texts.contains(path) ? texts.at(path) : DiskMirror::contentsOf(path, node);
  }

private:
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

} // namespace cuspill
