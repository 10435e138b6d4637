// The first stage: select() decides what to compile, and what to compare it with.
#pragma once

#include "engine/Context.h"
#include "model/Diff.h"
#include "model/Omission.h"
#include "project/Inputs.h"
#include "project/Unit.h"

#include <functional>

namespace cuspill {

/// It sees a unit with real paths, because moving one to a snapshot costs a preprocessor run.
using UnitFilter = llvm::function_ref<bool(const Unit &)>;

/// A compiled file to read.
struct SelectedBinary {
  /// Absolute.
  std::string path;
  /// As the report names it.
  std::string source;
  /// The --binaries folder in which it was found. Empty if the user named the file.
  std::string folder;
};

struct Plan {
  Selection selection;
  Snapshot snapshot;
  Inputs inputs;
  /// In the order of their sources. Their jobs have the snapshot's paths.
  std::vector<Unit> units;
  /// In the order of their paths.
  std::vector<SelectedBinary> binaries;
  Configs configs;
  KernelScope scope = KernelScope::SelectedFiles;
  /// The file or the revision to compare with.
  BaselineKind baselineKind = BaselineKind::None;
  std::string baselineName;

  /// For a shard, a hash of the whole run's sources, targets and options.
  std::string run;
  /// Plans the other relocatable units that the filter accepts, which a device link may need. Few
  /// runs do, so this is not done in advance. It refers to the context.
  std::function<std::vector<Unit>(const Plan &, UnitFilter)> linkCandidates;
  Remarks remarks;
  std::set<Omission> omissions;

  /// Whether the results are for a comparison or a baseline, which need each kernel's fingerprint.
  bool records() const { return scope == KernelScope::WholeSources; }

  /// The unit that builds a kernel of this plan's results.
  const Unit &unitOf(const KernelId &kernel) const;
};

Plan select(const Context &context, const Selection &selection, const Snapshot &snapshot = {});

} // namespace cuspill
