// Finds the device code in a compiled file, through any libraries and packages that it is in. Start
// at forEachDeviceModule().
#pragma once

#include "artifacts/Fatbin.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace cuspill {

/// The modules are valid only during the call.
using ModulesVisitor = llvm::function_ref<void(llvm::ArrayRef<DeviceModule>)>;

/// Visits all the modules of one object, library or executable at a time. It goes on after a
/// damaged member, and returns what was wrong with each.
Strings forEachDeviceModule(StringRef bytes, UnpackBudget &budget, ModulesVisitor visit);

/// "in lib/libk.a:k.o: " and the error's message.
std::string describeInMember(StringRef member, Error error);

} // namespace cuspill
