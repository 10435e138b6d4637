#include "vcs/GitMirror.h"

#include "support/FileKinds.h"
#include "support/Log.h"
#include "support/PathResolver.h"
#include "support/SourceSummary.h"
#include "vcs/Git.h"
#include "vcs/GitTree.h"
#include "vcs/Regenerate.h"
#include "vcs/WorkTreeStatus.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace cuspill {

namespace {

namespace fs = llvm::sys::fs;
using Kind = GitTree::Kind;
using Standing = WorkTreeStatus::Standing;

class GitMirror final : public Mirror {
public:
  /// `commit` is absent for the index.
  GitMirror(const std::string &root, std::optional<std::string> commit, GitTree tree,
            ScratchFolder scratch)
      : root(root), commit(std::move(commit)), tree(std::move(tree)), today(root),
        scratch(std::move(scratch)) {}

  const std::string &prefix() const override { return scratch.path(); }
  const std::map<std::string, std::string> &failures() const override { return failed; }

  std::optional<std::string> provide(const std::string &path, Reach reach) override {
    return walk(path, reach, 0);
  }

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
    for (const auto &[folder, node] : nodes)
      if (node.kind == Kind::Folder && node.written)
        linkUntrackedIn(folder.str());
  }

private:
  /// What one path is, given that its folder has been resolved.
  struct Node {
    /// Absent if there is no such file. It is never Submodule.
    std::optional<Kind> kind;
    bool tracked = false;
    bool submodule = false;
    Reach reach = Reach::Certain;
    bool written = false;
    /// Of a link.
    std::string target;
  };

  static bool isLarge(const std::string &path) {
    constexpr uint64_t largestSource = 4 << 20;
    uint64_t size = 0;
    return !fs::file_size(path, size) && size > largestSource;
  }

  std::optional<std::string> walk(StringRef path, Reach reach, unsigned links) {
    if (path.empty() || path == "/" || !path.contains('/'))
      return "/";
    const auto [above, name] = path.rsplit('/');
    const auto folder = walk(above, reach, links);
    if (!folder || (*folder != "/" && nodes[*folder].kind != Kind::Folder))
      return std::nullopt;
    if (name.empty() || name == "." || name == "..")
      return name == ".." && *folder != "/" ? parentOf(*folder) : *folder;

    std::string real = joinPath(*folder, name);
    const auto [entry, added] = nodes.try_emplace(real);
    Node &node = entry->second;
    if (added)
      node = classify(real);
    if (!node.kind || node.reach > reach)
      return std::nullopt;
    if (!std::exchange(node.written, true))
      if (Error error = write(real, node)) {
        node.kind.reset();
        vlog("cannot provide {0}: {1}", real, failed[real] = llvm::toString(std::move(error)));
        return std::nullopt;
      }
    if (node.kind != Kind::Link)
      return real;
    return links < mostLinks ? walk(joinPath(*folder, node.target), reach, links + 1)
                             : std::nullopt;
  }

  Node classify(const std::string &path) {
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
    fs::file_status status;
    if (fs::status(path, status, /*follow=*/false))
      return {};
    if (fs::is_directory(status))
      return {Kind::Folder};
    const Standing standing = inside ? today.standingOf(name) : Standing::Generated;
    if (standing == Standing::Tracked ||
        !(fs::is_symlink_file(status) || fs::is_regular_file(status)))
      return {};
    return {.kind = fs::is_symlink_file(status) ? Kind::Link : Kind::File,
            .reach = standing == Standing::Loose ? Reach::Doubtful : Reach::Certain};
  }

  Error write(const std::string &path, Node &node) {
    const std::string copy = prefix() + path;
    // provideAll() may have left a link here, and a write must never go through it.
    if (const std::error_code error = fs::remove(copy))
      return llvm::createFileError(copy, error);
    const std::string name = relativeTo(path, root);
    if (node.kind == Kind::Folder) {
      if (Error error = llvm::errorCodeToError(fs::create_directory(copy)))
        return error;
      return node.submodule ? tree.enter(name) : Error::success();
    }
    if (node.kind == Kind::Link) {
      auto target = node.tracked ? tree.read(name) : linkTargetOf(path).value_or("");
      if (!target)
        return target.takeError();
      node.target = *target;
      return llvm::errorCodeToError(
          fs::create_link(target->starts_with("/") ? prefix() + *target : *target, copy));
    }
    auto bytes = node.tracked ? tree.read(name) : readUntracked(path);
    if (!bytes)
      return bytes.takeError();
    if (Error error = writeAtomically(copy, withIncludesRedirected(*bytes, path, node.tracked)))
      return error;
    // GCC's `#pragma once` takes two files for one only if their times are equal too.
    std::error_code gone;
    if (const auto time = std::filesystem::last_write_time(path, gone); !gone)
      std::filesystem::last_write_time(copy, time, gone);
    return Error::success();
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

  /// An absolute #include would lead out of the mirror, so it becomes a relative one. A generated
  /// file, such as a unity build's, also loses its includes of the files that this state lacks.
  std::string withIncludesRedirected(const std::string &text, const std::string &path,
                                     bool tracked) {
    if (tracked && !StringRef(text).contains("\"/") && !StringRef(text).contains("</"))
      return text;
    const auto split = llvm::split(text, '\n');
    Strings lines(split.begin(), split.end());
    const std::string folder = parentOf(path);
    for (const IncludeLine &include : includeLinesIn(text)) {
      const bool absolute = include.name.starts_with("/");
      std::string &line = lines[include.line - 1];
      const std::string spelt = formatted(include.quoted ? "\"{0}\"" : "<{0}>", include.name);
      if (include.name.empty() || (!absolute && !include.quoted) ||
          !StringRef(line).contains(spelt))
        continue;
      if (!tracked && isNew(resolveFolderOf(include.name, folder)))
        line.clear();
      else if (absolute)
        line = replaceAll(
            line, spelt,
            formatted("\"{0}\"",
                      std::filesystem::path(include.name).lexically_relative(folder).string()));
    }
    return llvm::join(lines, "\n");
  }

  bool isNew(const std::string &path) {
    const std::string name = relativeTo(path, root);
    return name != path && exists(path) && !tracks(name) &&
           (today.standingOf(name) == Standing::Tracked ||
            (today.standingOf(name) == Standing::Loose && isSource(name)));
  }

  void linkToDisk(const std::string &path) const {
    if (const std::error_code error = fs::create_link(path, prefix() + path);
        error != std::errc::file_exists)
      logIfError(error, "cannot link to " + path);
  }

  void linkUntrackedIn(const std::string &folder) {
    std::error_code end;
    for (fs::directory_iterator entry(folder, end, /*follow_symlinks=*/false), last;
         !end && entry != last; entry.increment(end))
      if (const std::string name = relativeTo(entry->path(), root);
          name == entry->path() ||
          (!tree.kindOf(name) && today.standingOf(name) != Standing::Tracked))
        linkToDisk(entry->path());
  }

  const std::string root;
  const std::optional<std::string> commit;
  GitTree tree;
  WorkTreeStatus today;
  const ScratchFolder scratch;
  llvm::StringMap<Node> nodes;
  std::map<std::string, std::string> failed;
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
