// Finds CUDA toolkits, and queries a compiler for its tools, headers and architectures. Start at
// probeToolchain().
#pragma once

#include "project/CompileCommand.h"
#include "support/Process.h"

#include <mutex>

namespace cuspill {

/// A CUDA toolkit and the host compiler that a command uses with it, as they describe themselves.
struct Toolchain {
  std::string nvcc;
  /// Such as 13.0.88.
  std::string version;
  std::string root;
  std::string ptxas;
  std::string nvlink;
  std::string libdevice;
  Strings includeFolders;
  Strings libraryFolders;
  /// The -D flags with which nvcc defines its version macros.
  Strings versionMacros;
  /// In rising order, without suffixes.
  std::vector<Arch> archs;

  /// For a Clang command, this is that Clang.
  std::string hostCompiler;
  std::string hostVersion;
  Strings hostIncludeFolders;

  /// Changes with the programs, their profile and the variables that nvcc reads.
  std::string fingerprint;

  bool supports(Arch arch) const;
};

/// The nvcc to use when no build names one: on PATH, else under CUDA_HOME or CUDA_PATH, else
/// pip's, else under /usr/local/cuda, else the one that cuspill was built beside.
Expected<std::string> defaultNvcc();

/// Every distinct nvcc in those places and in /usr/local/cuda-*, the default first.
Strings installedNvccs();

/// Queries the command's compiler, without compiling anything.
Expected<Toolchain> probeToolchain(const CompileCommand &command);

/// Remembers each probe until one of the toolchain's programs is replaced. Without it the language
/// server would probe for each keystroke. It is safe to share between threads.
class ToolchainCache {
public:
  Expected<Toolchain> probe(const CompileCommand &command);

private:
  struct Probed {
    std::string programs;
    Toolchain toolchain;
  };
  std::mutex mutex;
  std::map<Strings, Probed> known;
};

bool isToolkitHeaderFolder(const std::string &folder);

/// The command as it would be with another toolkit, given as its nvcc or its folder.
Expected<CompileCommand> withToolkit(CompileCommand command, const std::string &nvcc,
                                     ToolchainCache &toolchains);

/// The command's compiler with these arguments. Its temporary files go to the scratch folder.
Process compilerProcess(const CompileCommand &command, const Strings &arguments,
                        const std::string &scratch);

/// Parses the output of `nvcc --dryrun` or `clang -###` into the words of each command.
std::vector<Strings> stepsIn(StringRef dryRun);

} // namespace cuspill
