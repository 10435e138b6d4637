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
    /// Absent where the estimate has no code on that line.
    std::optional<unsigned> loopDepth;
  };

  /// The block size of the steps; zero if none is known, and they are of registers alone.
  unsigned threads = 0;
  unsigned percent = 0;
  std::optional<Step> stepUp;
  std::optional<Step> stepDown;
  /// The five causes, and alignment. One register can count for two.
  std::vector<Share> shares;
  /// They add up to the stack.
  std::vector<FramePart> frame;
  std::vector<Spill> spills;
};

Explanation explanationOf(const Kernel &kernel, const TargetFacts &facts);

/// What ptxas takes with no cap but the architecture's, where that is known.
std::optional<unsigned> uncappedRegisters(const TargetFacts &facts);

/// Of each definition the worst instantiation, in detail on its worst target.
void printExplainText(const Report &report, llvm::raw_ostream &out);
/// Every kernel on every target.
void printExplainJson(const Report &report, llvm::raw_ostream &out);

} // namespace cuspill
