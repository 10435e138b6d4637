// Measures how often removing the top-ranked cause lowers what ptxas reports. Start at CauseTrials.
#pragma once

#include "bench/Projects.h"

#include <array>

namespace cuspill::bench {

/// Tests the cause that is ranked first, by removing it and compiling again. It is the measured one
/// where the SASS has been read.
class CauseTrials {
public:
  /// The project must have been analysed in detail.
  void add(const Analysed &project, const Context &context);
  /// The results as a Markdown table.
  std::string table() const;

private:
  struct Count {
    unsigned lowered = 0;
    unsigned tried = 0;
    /// No edit is known that removes it, or the edited source does not compile.
    unsigned skipped = 0;
  };
  std::array<Count, causeKindNames.size()> counts;
};

} // namespace cuspill::bench
