// cuspill-tidy: clang-tidy with the module loaded, and with commands that it can read.

#include "commands/Output.h"
#include "commands/Tidy.h"

#include <llvm/Support/FileSystem.h>

int main(int argc, char **argv) {
  using namespace cuspill;
  static int anchor;
  stopChildrenOnSignal();
  const std::string folder = parentOf(llvm::sys::fs::getMainExecutable(argv[0], &anchor));
  const Context context(defaultSettings(joinPath(folder, "cuspill")));
  auto status = runTidy(context, CUSPILL_CLANG_TIDY, Strings(argv + 1, argv + argc));
  if (status)
    return *status;
  llvm::errs() << "cuspill-tidy: error: " << printable(llvm::toString(status.takeError())) << "\n";
  return Trouble;
}
