// The code files of a checkout, by which the shards of one commit are recognised.
#pragma once

#include "support/Error.h"

namespace cuspill {

struct CodeTree {
  struct File {
    std::string path;
    /// Empty if the file is not on disk, as in a sparse checkout.
    std::string digest;

    bool operator==(const File &) const = default;
  };
  /// Sorted by path.
  std::vector<File> files;
  /// Git has listed the files, so another checkout of the commit lists the same.
  bool tracked = false;
};

} // namespace cuspill
