// The phrases for what the machine code shows of a spill, which findings, `explain` and the editor
// share.
#pragma once

#include "checks/Wording.h"

namespace cuspill {

/// "'inp128'", "a partial result of 'sum'" or "an address into 'out'".
std::string describeValue(const SourceValue &value);

/// "a 64-bit pointer or index, reloaded in the loop at line 109". It is empty for
/// a narrow value that no loop stores or reloads.
std::string describeTraffic(const SpilledValue &value, const Location &reader);

/// "'inp128' is spilled: 24 bytes, reloaded in the loop at line 109".
std::string describeSpilled(const SpilledValue &value, const Location &reader);

/// "40 of its 56 accesses in the loop at line 101".
std::string describeLoops(const Spills &spills, const Location &reader);

/// "this line has 12 of its 56 spill stores and loads, at loop depth 2".
std::string describeSite(const SpillSite &site, const Spills &spills);

} // namespace cuspill
