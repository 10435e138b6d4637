// The tree of sources that a run reads: the work tree, an editor's buffers over it, git's index or
// a revision. vcs/GitMirror.h makes the last two.
#pragma once

#include "support/Files.h"

#include <map>
#include <memory>

namespace cuspill {

/// The file system as it would be if the work tree were at another state, under a folder that
/// stands for "/". It starts empty, and a file is written when it is first asked for, so its cost
/// follows what a compile reads. The functions take real, absolute paths unless they say otherwise,
/// and only one thread may call them at a time.
class Mirror {
public:
  /// Which files count as present.
  enum class Reach : uint8_t {
    /// Those of that state, and those that no state has: generated files and files elsewhere.
    Certain,
    /// Also those that git neither tracks nor ignores, and those outside a sparse checkout.
    Doubtful,
  };

  virtual ~Mirror() = default;

  /// The folder that stands for "/".
  virtual const std::string &prefix() const = 0;
  /// Writes the file, and each folder and link on the way. Returns the real path at which the way
  /// ends, or nothing if there is no such file or folder in this state.
  virtual std::optional<std::string> provide(const std::string &path, Reach reach) = 0;
  /// Links or writes every other file, for a compile whose reads cannot be foreseen.
  virtual void provideAll() = 0;

  /// The paths in the work tree that have been asked for, whether or not they exist.
  virtual Strings consulted() const = 0;
  /// Why each file that this state has could not be written.
  virtual const std::map<std::string, std::string> &failures() const = 0;
  /// The paths that may differ between this state and the work tree. A folder stands for its files.
  virtual Expected<Strings> differences() = 0;
  /// Takes a path relative to the root.
  virtual bool tracks(const std::string &path) = 0;
};

/// A default-constructed Snapshot is the work tree. Its functions take real, absolute paths.
struct Snapshot {
  /// Null for the work tree.
  std::shared_ptr<Mirror> mirror;
  /// Unsaved text, which takes the place of the files' own. Only estimates can read it.
  std::vector<Buffer> buffers;

  /// Where on disk the snapshot's version of the file is, if it has one.
  std::string pathTo(const std::string &path, Mirror::Reach reach = Mirror::Reach::Doubtful) const {
    if (!mirror)
      return path;
    mirror->provide(path, reach);
    return mirror->prefix() + path;
  }
  bool has(const std::string &path) const {
    return exists(pathTo(path)) || findBuffer(buffers, path) != nullptr;
  }
  std::optional<std::string> read(const std::string &path) const {
    return currentBytes(buffers, pathTo(path));
  }
};

} // namespace cuspill
