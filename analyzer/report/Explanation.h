// Computes and prints the output of `cuspill explain`. Start at explanationOf().
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// What `cuspill explain` derives from a kernel's facts on one target.
struct Explanation {
  /// A register count on the other side of an occupancy step.
  struct Step {
    unsigned registers = 0;
    unsigned percent = 0;
  };
  struct Share {
    StringRef kind;
    unsigned registers = 0;
  };
  struct FramePart {
    StringRef kind;
    std::string description;
    unsigned bytes = 0;
    Location location;
  };
  struct Spill {
    SpillLine line;
    /// Absent unless the SASS has been read.
    std::optional<unsigned> loopDepth;
  };

  /// The block size for which the steps are computed. If none is known it is zero, and the steps
  /// depend on registers alone.
  unsigned threads = 0;
  /// The percentages ignore dynamic shared memory whose size is not known.
  bool upperBound = false;
  unsigned percent = 0;
  std::optional<Step> stepUp;
  std::optional<Step> stepDown;
  /// The five causes, and alignment. One register can count for two.
  std::vector<Share> shares;
  /// The parts' sizes add up to the stack size.
  std::vector<FramePart> frame;
  std::vector<Spill> spills;
};

Explanation explanationOf(const Kernel &kernel, const TargetFacts &facts);

/// The registers that ptxas uses with only the architecture's cap, if known.
std::optional<unsigned> uncappedRegisters(const TargetFacts &facts);

/// Prints the worst instantiation of each kernel definition on its worst target, the worst first. A
/// page fits a screen, unless its machine code has a listing.
void printExplainText(const Report &report, llvm::raw_ostream &out);
/// The same with every list in full, and a table of all targets.
void printFullExplainText(const Report &report, llvm::raw_ostream &out);
/// Prints every kernel on every target.
void printExplainJson(const Report &report, llvm::raw_ostream &out);

} // namespace cuspill
