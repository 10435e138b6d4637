// Compares the passes that an unrolled loop makes through one launch.
#pragma once

#include "launches/HostEffects.h"
#include "model/KernelLaunch.h"

#include <map>

namespace cuspill {

class Passes {
public:
  /// The launches must outlive it.
  explicit Passes(llvm::ArrayRef<HostLaunch> launches);

  /// If a run-time test decides which of the passes launch, as in `if (threads == wanted)`, each
  /// size in which they differ depends on run-time values.
  void markWhatIsChosen(const HostLaunch &launch, KernelLaunch::Varies &varies) const;

private:
  /// By the launch's location, and those of the calls that lead to it.
  std::map<std::vector<clang::SourceLocation>, std::vector<const HostLaunch *>> passes;
};

} // namespace cuspill
