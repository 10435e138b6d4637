// What git says of the files in today's work tree. Each list is asked for once, on first use.
#pragma once

#include "support/Error.h"

#include <optional>
#include <set>

namespace cuspill {

/// Paths are relative to the root.
class WorkTreeStatus {
public:
  explicit WorkTreeStatus(std::string root) : root(std::move(root)) {}

  enum class Standing : uint8_t {
    Tracked,
    /// Git ignores it, or it lies in a build folder. It belongs to no commit.
    Generated,
    /// Neither: most likely a new file that has not been added yet.
    Loose,
  };
  Standing standingOf(const std::string &path);
  bool isOutsideSparseCheckout(const std::string &path);
  /// The paths that may differ from the commit's, or with no commit from the index's.
  Expected<Strings> differencesFrom(const std::optional<std::string> &commit);

private:
  using Paths = std::set<std::string>;
  const Paths &listing(std::optional<Paths> &known, const Strings &arguments);
  const Paths &looseFiles();

  std::string root;
  std::optional<Paths> tracked;
  std::optional<Paths> loose;
  std::optional<Paths> sparse;
};

} // namespace cuspill
