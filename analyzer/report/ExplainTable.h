// The table of `cuspill explain --all`, with a column of figures for each target.
#pragma once

#include "report/Page.h"

namespace cuspill {

void printTargetTables(const Page &page);

} // namespace cuspill
