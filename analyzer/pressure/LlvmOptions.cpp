#include "pressure/LlvmOptions.h"

#include <llvm/Support/CommandLine.h>

namespace cuspill {
namespace {

Error unsupportedLlvm(const std::string &problem) {
  return failure("the LLVM library {0}, which the estimate relies on; report this as a bug in "
                 "cuspill, with the LLVM version",
                 problem);
}

} // namespace

Error missingFromLlvm(const std::string &what) { return unsupportedLlvm("has no " + what); }

Error setLlvmOptions(llvm::ArrayRef<LlvmOption> options) {
  for (const auto &[name, value] : options) {
    llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(name);
    if (option == nullptr)
      return missingFromLlvm(formatted("option -{0}", name));
    if (option->addOccurrence(0, name, value))
      return unsupportedLlvm(formatted("rejects -{0}={1}", name, value));
  }
  return Error::success();
}

} // namespace cuspill
