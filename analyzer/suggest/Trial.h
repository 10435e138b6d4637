// Compiles a source with a candidate change, on a patched copy. See TrialSource::measure().
#pragma once

#include "engine/Measure.h"
#include "model/Snapshot.h"
#include "project/Unit.h"

namespace cuspill {

/// Some units with a change made. Their jobs have the snapshot's paths.
struct PatchedUnits {
  Snapshot snapshot;
  std::vector<Unit> units;
};

/// A unit and the project's files that it reads, read once for many trials.
class TrialSource {
public:
  /// Both arguments must outlive it.
  static Expected<TrialSource> read(const Context &context, const Unit &unit);

  /// Whether the edits do not overlap, and are all to files that the source reads and may change.
  bool accepts(const Rewrite &rewrite) const;
  /// The rest of the line from that place on. Empty if it is not in one of the texts.
  StringRef textFrom(const Location &place) const;

  /// These three may run on several threads at once. They fail if the changed source does not
  /// compile.
  Expected<PatchedUnits> patched(const Rewrite &rewrite, std::vector<Unit> units) const;
  Expected<DeviceCode> compile(const Rewrite &rewrite, size_t job) const;
  /// The result has the kernels' former signatures. That of `traced` also has its spills in loops.
  Expected<MeasuredKernels> measure(const Rewrite &rewrite, size_t job,
                                    const std::string &traced = "") const;

  const Context &context;
  const Unit &unit;
  /// For each job, the kernels with no change.
  std::vector<MeasuredKernels> original;
  /// The project's files that the source reads, as the report names them.
  std::map<std::string, std::string> texts;
};

/// For each signature of `before`, the position of the same kernel in `after`. A change to a
/// template argument changes the numbers in a signature.
std::vector<std::optional<size_t>> counterparts(const Strings &before, const Strings &after);
/// The same for two compiles of a job, from the signature before to the one after.
std::map<std::string, std::string> renamedSignatures(const MeasuredKernels &before,
                                                     const MeasuredKernels &after);

} // namespace cuspill
