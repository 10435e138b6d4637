// Finds the compile database that is meant for each folder of a project. See findBuilds().
#pragma once

#include "project/ConfigTree.h"

namespace cuspill {

struct FoundBuild {
  DatabaseChoice database;
  /// It is for the sources under this folder, unless a deeper one has its own.
  std::string folder;
};

/// For each file, the build that its configuration names, or else the nearest database above it
/// within the root. Each build is listed once, in the order of the files.
std::vector<FoundBuild> findBuilds(llvm::ArrayRef<std::string> files, const std::string &root,
                                   ConfigTree &configs);

} // namespace cuspill
