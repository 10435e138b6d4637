// The part of a mirror that follows a path name by name, and writes each folder, link and file on
// the way. What it writes is the disk's, unless a subclass substitutes something else.
#pragma once

#include "model/Snapshot.h"
#include "vcs/GitTree.h"

#include <llvm/ADT/StringMap.h>

namespace cuspill {

class DiskMirror : public Mirror {
public:
  explicit DiskMirror(ScratchFolder scratch) : scratch(std::move(scratch)) {}

  const std::string &prefix() const override { return scratch.path(); }
  const std::map<std::string, std::string> &failures() const override { return failed; }
  std::optional<std::string> provide(const std::string &path, Reach reach) override {
    return walk(path, reach, 0);
  }

protected:
  using Kind = GitTree::Kind;

  /// What one path is, given that its folder has been resolved.
  struct Node {
    /// Absent if there is no such file. It is never Submodule.
    std::optional<Kind> kind;
    /// Its contents are the subclass's.
    bool tracked = false;
    bool submodule = false;
    Reach reach = Reach::Certain;
    bool written = false;
    /// Of a link.
    std::string target;
  };

  virtual Node classify(const std::string &path);
  /// A file's bytes, or a link's target.
  virtual Expected<std::string> contentsOf(const std::string &path, const Node &node);
  /// Called once a folder has been made.
  virtual Error enter(const std::string & /*folder*/, const Node & /*node*/) {
    return Error::success();
  }
  /// Whether a file that is not tracked should lose its #include of this one.
  virtual bool isNew(const std::string & /*path*/) { return false; }

  void linkToDisk(const std::string &path) const;
  /// In each folder that has been written, links the other entries that the test accepts.
  void linkTheRest(llvm::function_ref<bool(const std::string &)> wanted) const;

  llvm::StringMap<Node> nodes;

private:
  std::optional<std::string> walk(StringRef path, Reach reach, unsigned links);
  Error write(const std::string &path, Node &node);
  std::string withIncludesRedirected(const std::string &text, const std::string &path,
                                     bool tracked);

  const ScratchFolder scratch;
  std::map<std::string, std::string> failed;
};

} // namespace cuspill
