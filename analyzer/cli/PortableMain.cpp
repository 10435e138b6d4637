// The one large program of the wheel and the tarball, which has clang-tidy and the module linked
// in, so that the packages hold Clang only once. Its first argument tells which program it is to
// be.

#include "cli/CommandLine.h"
#include "commands/Tidy.h"

#include <llvm/Support/FileSystem.h>

namespace clang::tidy {
int clangTidyMain(int argc, const char **argv); // Debian does not install its header.
} // namespace clang::tidy

int main(int argc, char **argv) {
  using namespace cuspill;
  constexpr StringRef resources = "--extra-arg-before=-resource-dir=";
  const StringRef first = argc > 1 ? argv[1] : "";
  if (first.starts_with(resources)) {
    std::vector<const char *> arguments(argv, argv + argc + 1);
    arguments.front() = "cuspill-tidy";
    return clang::tidy::clangTidyMain(argc, arguments.data());
  }
  static int anchor;
  const std::string self = llvm::sys::fs::getMainExecutable(argv[0], &anchor);
  if (first != "--as-cuspill-tidy")
    return runCommandLine(self, Strings(argv + 1, argv + argc));
  // clang-tidy needs a process of its own, because the module reads that process's command line.
  const auto command = [&](const Installation &installation) -> Expected<Strings> {
    return Strings{self, resources.str() + installation.clangResources};
  };
  return runTidy(self, command, Strings(argv + 2, argv + argc));
}
