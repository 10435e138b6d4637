// cuspill-tidy: clang-tidy with the module loaded, and with commands that it can read.

#include "commands/Tidy.h"

#include <llvm/Support/FileSystem.h>

int main(int argc, char **argv) {
  using namespace cuspill;
  static int anchor;
  const auto command = [](const Installation &installation) {
    return clangTidyWithModule(installation, CUSPILL_CLANG_TIDY);
  };
  return runTidy(llvm::sys::fs::getMainExecutable(argv[0], &anchor), command,
                 Strings(argv + 1, argv + argc));
}
