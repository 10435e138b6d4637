// Measures how many spilled bytes get a line and a variable. See SpillCoverage.
#pragma once

#include "bench/Projects.h"

namespace cuspill::bench {

class SpillCoverage {
public:
  void add(const Analysed &project);
  /// The results as a Markdown table.
  std::string table() const;

private:
  struct Row {
    std::string project;
    /// Each kernel counts once for each target on which it spills.
    unsigned kernels = 0;
    uint64_t bytes = 0;
    /// The bytes of values that have a line outside the libraries.
    uint64_t placed = 0;
    /// The bytes of values that have a name, by their role.
    std::map<ValueRole, uint64_t> named;
  };
  std::vector<Row> rows;
};

} // namespace cuspill::bench
