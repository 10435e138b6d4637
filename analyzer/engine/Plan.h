// The first stage: select() decides what to compile, and what to compare it with.
#pragma once

#include "engine/Context.h"
#include "model/Diff.h"
#include "project/Inputs.h"
#include "project/Unit.h"

#include <functional>

namespace cuspill {

struct Plan {
  SelectionMode mode = SelectionMode::Explicit;
  Snapshot snapshot;
  Inputs inputs;
  /// In the order of their sources.
  std::vector<Unit> units;
  Configs configs;
  KernelScope scope = KernelScope::SelectedFiles;
  /// The file or the revision to compare with.
  BaselineKind baselineKind = BaselineKind::None;
  std::string baselineName;
  std::optional<ShardChoice> shard;
  /// For a shard, a hash of the whole run's sources, targets and options.
  std::string run;
  /// Plans the other relocatable units, which a device link may need. Few runs do, so this is not
  /// done in advance. It refers to the context.
  std::function<std::vector<Unit>(const Plan &)> linkCandidates;
  Remarks remarks;

  /// The unit that builds a kernel of this plan's results.
  const Unit &unitOf(const KernelId &kernel) const;
};

Plan select(const Context &context, const Selection &selection, const Snapshot &snapshot = {});

} // namespace cuspill
