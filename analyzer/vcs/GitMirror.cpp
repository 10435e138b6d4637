#include "vcs/GitMirror.h"

#include "support/FileKinds.h"
#include "support/Log.h"
#include "support/PathResolver.h"
#include "vcs/DiskMirror.h"
#include "vcs/Git.h"
#include "vcs/GitTree.h"
#include "vcs/Regenerate.h"
#include "vcs/WorkTreeStatus.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {

namespace {

namespace fs = llvm::sys::fs;

using Standing = WorkTreeStatus::Standing;

class GitMirror final : public DiskMirror {
public:
  /// `commit` is absent for the index.
  GitMirror(const std::string &root, std::optional<std::string> commit, GitTree tree,
            ScratchFolder scratch)
      : DiskMirror(std::move(scratch)), root(root), commit(std::move(commit)),
        tree(std::move(tree)), today(root) {}

  Strings consulted() const override {
    Strings paths;
    for (const auto &[path, node] : nodes)
      if (isWithin(path, root) && (node.kind != Kind::Folder || node.submodule))
        paths.push_back(path.str());
    return paths;
  }

  Expected<Strings> differences() override {
    auto paths = today.differencesFrom(commit);
    if (paths)
      for (std::string &path : *paths)
        path = joinPath(root, path);
    return paths;
  }

  bool tracks(const std::string &path) override {
    provide(parentOf(joinPath(root, path)), Reach::Certain); // This enters any submodule.
    return tree.kindOf(path).has_value();
  }

  void provideAll() override {
    const PhaseTimer timer("providing every file, since a compile's reads cannot be foreseen");
    PathResolver changes(
        valueOrLog(differences(), "cannot tell what has changed").value_or(Strings{root}));
    for (const auto &[name, entry] : tree.entries()) { // A submodule adds entries after its own.
      const std::string path = joinPath(root, name);
      const PathResolver::Resolved &disk = changes.resolve(path);
      if (entry.kind == Kind::File && disk.kind == PathResolver::Kind::File &&
          disk.watched.empty()) {
        if (provide(parentOf(path), Reach::Certain))
          linkToDisk(path);
      } else if (!isSurelyNotCode(path) && !isLarge(path)) {
        provide(path, Reach::Certain);
      }
    }
    linkTheRest([&](const std::string &path) {
      const std::string name = relativeTo(path, root);
      return name == path || (!tree.kindOf(name) && today.standingOf(name) != Standing::Tracked);
    });
  }

protected:
  Node classify(const std::string &path) override {
    const bool inside = path != root && isWithin(path, root);
    const std::string name = relativeTo(path, root);
    if (const auto kind = inside ? tree.kindOf(name) : std::nullopt) {
      const bool isFile = kind == Kind::File || kind == Kind::Link;
      return {.kind = isFile ? kind : Kind::Folder,
              .tracked = true,
              .submodule = kind == Kind::Submodule,
              .reach =
                  isFile && today.isOutsideSparseCheckout(name) ? Reach::Doubtful : Reach::Certain};
    }
    Node node = DiskMirror::classify(path);
    if (!inside || !node.kind || node.kind == Kind::Folder)
      return node;
    const Standing standing = today.standingOf(name);
    node.reach = standing == Standing::Loose ? Reach::Doubtful : Reach::Certain;
    return standing == Standing::Tracked ? Node() : node;
  }

  Expected<std::string> contentsOf(const std::string &path, const Node &node) override {
    if (node.tracked)
      return tree.read(relativeTo(path, root));
    return node.kind == Kind::Link ? DiskMirror::contentsOf(path, node) : readUntracked(path);
  }

  Error enter(const std::string &folder, const Node &node) override {
    return node.submodule ? tree.enter(relativeTo(folder, root)) : Error::success();
  }

  bool isNew(const std::string &path) override {
    const std::string name = relativeTo(path, root);
    return name != path && exists(path) && !tracks(name) &&
           (today.standingOf(name) == Standing::Tracked ||
            (today.standingOf(name) == Standing::Loose && isSource(name)));
  }

private:
  static bool isLarge(const std::string &path) {
    constexpr uint64_t largestSource = 4 << 20;
    uint64_t size = 0;
    return !fs::file_size(path, size) && size > largestSource;
  }

  /// If the file is generated from a template that this state has, it is made to match that.
  Expected<std::string> readUntracked(const std::string &path) {
    if (!templates) {
      templates.emplace();
      for (const std::string &name : llvm::make_first_range(tree.entries()))
        if (std::string generated = nameGeneratedFrom(name); !generated.empty())
          templates->emplace(std::move(generated), name);
    }
    auto bytes = readBytes(path);
    const std::string fileName = fileNameOf(path);
    if (!bytes || templates->count(fileName) != 1)
      return bytes;
    const std::string &name = templates->find(fileName)->second;
    provide(joinPath(root, name), Reach::Certain); // It counts among the files that are consulted.
    auto wanted = tree.read(name);
    if (!wanted)
      return wanted;
    // The build may not have run since the template was edited.
    const Strings known{readIfPresent(joinPath(root, name)).value_or(""), *wanted,
                        committedText(root, name)};
    if (known[0] == *wanted && known[2] == *wanted)
      return bytes;
    if (auto text = regenerate(*bytes, known, *wanted))
      return std::move(*text);
    if (known[0] == *wanted)
      return bytes;
    return failure("the build generates it from {0}, which has changed", name);
  }

  const std::string root;
  const std::optional<std::string> commit;
  GitTree tree;
  WorkTreeStatus today;
  /// From the name of a generated file to its template. It is filled on first use.
  std::optional<std::multimap<std::string, std::string>> templates;
};

Expected<Snapshot> snapshotOf(const std::string &root, std::optional<std::string> commit,
                              Expected<GitTree> tree) {
  if (!tree)
    return tree.takeError();
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  return Snapshot{
      std::make_shared<GitMirror>(root, std::move(commit), std::move(*tree), std::move(*scratch))};
}

} // namespace

Expected<Snapshot> snapshotOfRevision(const std::string &root, const std::string &name) {
  const PhaseTimer timer("listing " + name);
  if (Error error = expectRepository(root))
    return error;
  if (const auto commit = commitOf(root, name))
    return snapshotOf(root, commit, GitTree::open(root, commit));
  if (name != "HEAD")
    return failure("git knows no commit '{0}'; check its name, or fetch it if the clone is shallow",
                   name);
  auto nothing = runToSuccess(git(root, {"hash-object", "-t", "tree", "/dev/null"}));
  if (!nothing)
    return nothing.takeError();
  return snapshotOf(root, StringRef(nothing->out).trim().str(), GitTree::empty(root));
}

Expected<Snapshot> snapshotOfIndex(const std::string &root) {
  const PhaseTimer timer("listing the index");
  return snapshotOf(root, std::nullopt, GitTree::open(root, std::nullopt));
}

} // namespace cuspill
