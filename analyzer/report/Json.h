#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// The format that docs/output.md describes.
void printJson(const Report &report, llvm::raw_ostream &out);

} // namespace cuspill
