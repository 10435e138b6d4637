#include "cli/Commands.h"

#include <llvm/Support/FileSystem.h>

int main(int argc, char **argv) {
  static int anchor;
  const auto installation =
      cuspill::Installation::ofExecutable(llvm::sys::fs::getMainExecutable(argv[0], &anchor));
  return cuspill::runCommandLine(installation, cuspill::Strings(argv + 1, argv + argc));
}
