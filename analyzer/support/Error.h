// Brings llvm::Error and llvm::Expected into scope. Create an error with failure().
#pragma once

#include "support/Text.h"

#include <llvm/Support/Error.h>

namespace cuspill {

using llvm::Error;
using llvm::Expected;

/// An error whose message is ready for the user.
template <class... Args> Error failure(const char *pattern, Args &&...args) {
  return llvm::createStringError(formatted(pattern, std::forward<Args>(args)...));
}

} // namespace cuspill
