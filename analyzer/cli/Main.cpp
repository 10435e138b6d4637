#include "cli/CommandLine.h"

#include <llvm/Support/FileSystem.h>

int main(int argc, char **argv) {
  static int anchor;
  return cuspill::runCommandLine(llvm::sys::fs::getMainExecutable(argv[0], &anchor),
                                 cuspill::Strings(argv + 1, argv + argc));
}
