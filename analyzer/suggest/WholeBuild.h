// Checks that a change leaves each of some units compiling, on both sides and with its warnings.
#pragma once

#include "engine/Context.h"
#include "project/Unit.h"

#include <set>

namespace cuspill {

/// `after` has the units of `before` with the change made. It fails if the change breaks a compile,
/// or makes ptxas say something new. It returns the sources that do not compile without it either.
Expected<std::set<std::string>>
expectWholeBuild(const Context &context, llvm::ArrayRef<Unit> before, llvm::ArrayRef<Unit> after);

} // namespace cuspill
