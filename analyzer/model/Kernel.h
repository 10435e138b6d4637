// A kernel after the cross-check, with its estimate and measurement for each target. This is what
// the checks read.
#pragma once

#include "model/KernelId.h"
#include "model/KernelName.h"
#include "model/Measurement.h"
#include "model/Target.h"

#include <optional>

namespace cuspill {

enum class Evidence : uint8_t { Estimated, Measured };

/// What holds a kernel's registers at its peak, from the machine code or from an estimate.
struct PeakCauses {
  PeakCauses() = default;
  PeakCauses(const Estimate &estimate)
      : demand(estimate.demand), peak(estimate.peak), peakLoop(estimate.peakLoop),
        causes(estimate.causes) {}

  Evidence evidence = Evidence::Estimated;
  unsigned demand = 0;
  Location peak;
  Location peakLoop;
  /// The heaviest first.
  std::vector<Cause> causes;
};

/// The estimate and the measurement of a kernel on one target, after the cross-check.
struct TargetFacts {
  Target target;
  std::optional<Estimate> estimate;
  std::optional<Measurement> measured;
  LaunchBounds bounds;
  RegisterCap cap;
  /// The variables in local memory: ptxas's, named by Clang, or Clang's alone if not measured.
  std::vector<LocalVariable> inMemory;

  /// The measurement if it can confirm or refute the estimate, which a debug build cannot.
  const Measurement *verdict() const;
  Evidence evidence() const { return verdict() ? Evidence::Measured : Evidence::Estimated; }
  /// The spill stores that ptxas prints only because calls save registers.
  unsigned abiSaveBytes() const;
  /// The bytes of spill stores that are due to a lack of registers.
  unsigned spillBytes() const;
  /// The stack bytes that the kernel's own variables do not cause: printf's arguments, math slow
  /// paths and the call ABI.
  unsigned runtimeFrameBytes() const;

  /// Null unless the SASS has been read.
  const MachineCode *machineCode() const;
  /// Null unless the kernel spills and its SASS shows where.
  const Spills *spills() const;
  /// The spill stores and loads in loops. Absent if it spills and the SASS does not tell.
  std::optional<unsigned> spillsInLoops() const;
  /// The measured causes if there are any, else the estimated ones.
  std::optional<PeakCauses> peakCauses() const;
  /// The setmaxnreg of the branch that spills, or else of the one that is tightest.
  std::optional<RegisterBudget> tightestBudget() const;
  /// The cap that the spilling code is under: a branch's or a callee's own, or else the kernel's.
  RegisterCap bindingCap() const;
};

/// One instantiation of a kernel, as one compile command builds it.
struct Kernel {
  KernelId id;
  /// The author's line: that of the callable if it runs one, else its own definition. For a binary
  /// without line information it is that binary, with no line.
  Location location;
  /// The flags that affect code generation.
  Strings flags;
  std::vector<KernelLaunch> launches;
  /// As in EstimatedKernel.
  Location roomForBounds;
  std::vector<TargetFacts> targets;
  /// What `flags` would be without the files under version control. Absent if that is the same.
  std::optional<Strings> buildFlags;
  /// The words and pairs of words on the lines that it, or its callable, has code from, if the run
  /// records or compares.
  Sketch wording;
  /// The identifiers on those lines, sorted, if it also has a variable in memory.
  Strings identifiers;
  /// Its callable is never an incidental one.
  KernelOrigin origin;
  /// The definition of the generic kernel that runs the callable. Unknown if there is no callable.
  Location launcher;
  /// For a Triton kernel, the options that tell its variants apart: "num_warps=4, num_stages=3".
  std::string variant;

  /// Where the __global__ function is.
  const Location &definition() const { return launcher.known() ? launcher : location; }
  /// Whether it has an estimate on any target.
  bool isEstimated() const;
  /// What all the instantiations of its definition, or of its callable, are called.
  std::string familyName() const;
  /// An identifier that the file at `location` has.
  std::string writtenName() const;

  /// The target's label, with its toolkit if the kernel was built with several.
  std::string labelOf(const TargetFacts &facts) const;
};

} // namespace cuspill
