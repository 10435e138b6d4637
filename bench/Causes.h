// Measures how often removing the top-ranked cause lowers what ptxas reports. Start at CauseTrials.
#pragma once

#include "bench/Projects.h"

#include <array>

namespace cuspill::bench {

/// Whether the cause that an estimate ranks first is one: takes it away, and compiles again.
class CauseTrials {
public:
  /// The project must have been analysed in detail.
  void add(const Analysed &project, const Context &context);
  /// Markdown.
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
