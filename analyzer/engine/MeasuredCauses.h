// Sorts the values that are live at the peak of the machine code into the five causes. Start at
// measuredCauses().
#pragma once

#include "engine/ValueNames.h"

namespace cuspill {

/// `names` has an element for each of the trace's live values. The heaviest cause comes first. With
/// `fastMath`, a float function of the math library is no precise one.
std::vector<Cause> measuredCauses(const KernelTrace &trace, llvm::ArrayRef<NamedValue> names,
                                  const OutlineIndex &index, bool fastMath);

} // namespace cuspill
