// Reads the compiled files in a zip file, a tar file or a compressed file, in memory. Nothing is
// written, so a member's path is only its name.
#pragma once

#include "artifacts/Limits.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace cuspill {

/// The name is empty for the contents of a file that is only compressed.
using MemberVisitor = llvm::function_ref<void(const std::string &name, StringRef bytes)>;

/// Visits each member that formatOf() knows, until the package ends or turns out to be damaged.
Error forEachCompiledMember(StringRef package, UnpackBudget &budget, MemberVisitor visit);

} // namespace cuspill
