// Sets the options that LLVM takes only through its process-wide command line. They are not a
// stable interface, so one that a new LLVM has dropped is an error. Start at setLlvmOptions().
#pragma once

#include "support/Error.h"

namespace cuspill {

/// An llvm::cl::opt, by its name without the dash.
struct LlvmOption {
  StringRef name;
  StringRef value;
};

/// Fails, with the option's name, at the first one that does not exist or rejects its value.
Error setLlvmOptions(llvm::ArrayRef<LlvmOption> options);

/// The error for something that the pipeline names, such as "option -x", and this LLVM lacks.
Error missingFromLlvm(const std::string &what);

} // namespace cuspill
