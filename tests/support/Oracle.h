// Gets resource usage directly from nvcc, so that tests can check cuspill's against it. Start at
// ptxasRows().
#pragma once

#include "tests/support/Sandbox.h"

namespace cuspill::test {

/// Registers, stack, spill stores, spill loads and shared memory.
using Row = std::array<int, 5>;

/// What a plain `nvcc -cubin -Xptxas -v` prints for each kernel, its callees' spills added, sorted.
/// It shares no code with cuspill's own reader.
std::vector<Row> ptxasRows(const Sandbox &sandbox, StringRef arguments, StringRef nvcc = "$NVCC");

Row rowOf(const Json &measured);

/// The same from cuspill's report.
std::vector<Row> reportedRows(const Result &result, StringRef arch, StringRef toolkit = "");

} // namespace cuspill::test
