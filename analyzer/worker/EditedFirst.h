// After an edit, Clang would instantiate and lower every kernel of a file, only to find most of
// them unchanged. This finds from the text which kernels an edit touches, so that those can be
// estimated alone first. A whole estimate follows, and checks that guess. Start at
// EditedFirst::plan().
#pragma once

#include "worker/Estimator.h"

namespace cuspill {

/// An editor's latest estimate of a file, with the text that it is of.
struct Draft {
  FileEstimate estimate;
  std::vector<Buffer> buffers;
};
inline auto fields(Draft &v) { return std::tie(v.estimate, v.buffers); }

class EditedFirst {
public:
  /// Returns nothing unless the request differs from the draft in one function's body alone, and
  /// enough kernels can be left out for that to pay.
  static std::optional<EditedFirst> plan(Draft draft, const EstimateRequest &request);

  Instantiations skipped;

  /// Adds what the draft has of the kernels and the launches that were left out. Returns nothing if
  /// the edit has added or removed a kernel.
  std::optional<FileEstimate> complete(FileEstimate partial) &&;

private:
  /// With its lines moved to where they are now.
  FileEstimate earlier;
  std::vector<bool> isEdited;
};

} // namespace cuspill
