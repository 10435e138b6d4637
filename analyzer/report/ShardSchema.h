// Version 1 of the state in a shard file: its shape, and its codec. Users keep these files, so no
// key is ever renamed, and an enumerator is only ever added at the end of its list.
#pragma once

#include "model/Report.h"
#include "support/Error.h"

#include <llvm/Support/JSON.h>

namespace cuspill {

/// The file refers to a kernel by its source and name. If several of the shard's kernels share
/// those, it also has the kernel's position among them, unless release 0.1.0 wrote it.
using Namesake = std::optional<unsigned>;

struct StoredTarget {
  TargetFacts facts;
  std::optional<Comparison> comparison;
};

struct StoredKernel {
  /// Its targets are not used.
  Kernel kernel;
  std::vector<StoredTarget> targets;
};

struct StoredFinding {
  /// Its kernels are not used. A shard's finding is about one kernel.
  Finding finding;
  std::string source;
  Strings kernels;
  Namesake namesake;
};

struct StoredChange {
  Change change;
  Namesake namesake;
};

struct StoredBaseline {
  std::string name;
  std::vector<StoredChange> changes;
  bool isRevision = false;
  std::optional<Coverage> coverage;
  std::vector<Hunk> hunks;
};

struct StoredShard {
  /// Its kernels and findings are not used.
  Shard shard;
  std::vector<StoredKernel> kernels;
  std::vector<StoredFinding> findings;
};

struct StoredReport {
  /// Relative to the folder in which the shard ran.
  std::string root;
  unsigned files = 0;
  std::vector<Problem> problems;
  Strings notices;
  std::optional<StoredBaseline> baseline;
  StoredShard shard;
};

llvm::json::Value encode(StoredReport report);
/// A missing key is an error, never a zero.
Expected<StoredReport> decodeReport(const llvm::json::Value &state);

} // namespace cuspill
