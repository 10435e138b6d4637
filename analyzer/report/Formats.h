// The table of output formats that --format chooses from.
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

struct Format {
  StringRef name;
  void (*print)(const Report &report, llvm::raw_ostream &out);
};

/// The default first.
llvm::ArrayRef<Format> formats();

} // namespace cuspill
