// Judges one kernel on one target against its record. See comparisonOf().
#pragma once

#include "baseline/Identity.h"
#include "model/Diff.h"
#include "model/Policy.h"

namespace cuspill {

/// Today's facts of a kernel on one target, the same as a record, and the baseline's record.
struct TargetPair {
  const Kernel &kernel;
  const TargetFacts &facts;
  const Measurement &measured;
  const KernelRecord &kernelNow;
  const TargetRecord &now;
  const RecordRef &former;
  const TargetRecord &before;
};

/// It leaves out the mismatch and the changed lines.
Comparison comparisonOf(const TargetPair &pair, const Tolerances &tolerances);

} // namespace cuspill
