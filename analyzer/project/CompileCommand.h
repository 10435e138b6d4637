// A parsed nvcc or Clang command for a CUDA source. Start at parseCommand().
#pragma once

#include "model/KernelLaunch.h"
#include "model/Target.h"
#include "project/Database.h"
#include "support/Files.h"

#include <array>
#include <functional>

namespace cuspill {

enum class Compiler : uint8_t { Nvcc, Clang };

/// An option that names a header or a folder of headers.
struct PathOption {
  /// As GCC and Clang spell it: -I, -isystem, -iquote, -idirafter or -include. For a folder from
  /// the environment it is the variable's name.
  std::string flag;
  std::string path;
  /// Absolute, but with its links unresolved, since a commit may change where they lead.
  std::string spelling;

  bool isFromEnvironment() const { return !flag.starts_with("-"); }
  bool operator==(const PathOption &other) const {
    return flag == other.flag && path == other.path;
  }
};

/// The environment variables that add folders to a C++ preprocessor's search path.
constexpr std::array<const char *, 2> includePathVariables{"CPATH", "CPLUS_INCLUDE_PATH"};

/// The machine code and PTX that a command asks for.
struct CodeRequest {
  /// Their toolkit is not filled in.
  std::vector<Target> targets;
  std::vector<Arch> embeddedPtx;
  /// PTX that is embedded implicitly: -arch=sm_90a also embeds PTX for compute_90.
  std::vector<Arch> impliedPtx;
  /// "all", "all-major" or "native". Expanding it needs the toolkit or the GPU.
  std::string archSet;

  bool empty() const { return targets.empty() && embeddedPtx.empty() && archSet.empty(); }
  /// Adds what -arch=sm_NN stands for: machine code and PTX.
  void addNative(Arch arch);
  bool operator==(const CodeRequest &) const = default;
};

/// The options that change how device code is generated, as far as cuspill has to know them.
struct CodeOptions {
  bool fastMath = false;
  /// Unset, these follow fastMath.
  std::optional<bool> preciseDivision;
  std::optional<bool> preciseSqrt;
  std::optional<bool> flushesDenormals;
  /// Whether a multiplication and an addition may be fused.
  bool contracts = true;
  /// Every pointer parameter of a kernel counts as __restrict__.
  bool restrictsPointers = false;
  bool debug = false;
  bool relocatable = false;
  bool lto = false;
  unsigned maxRegisters = 0;
  PtxasLimits ptxas;

  bool operator==(const CodeOptions &) const = default;
};

/// A parsed nvcc or Clang command. Its argument lists omit inputs, outputs, architectures and any
/// option that would write a file.
struct CompileCommand {
  Compiler kind = Compiler::Nvcc;
  std::string compiler;
  std::string folder;
  std::string file;
  std::string output;

  /// The arguments that choose the host compiler, or for Clang the toolkit.
  Strings toolchainArguments;
  std::vector<PathOption> paths;
  /// The remaining arguments, for the command's own compiler.
  Strings arguments;
  /// The options that turn warnings on or off, or into errors. Only a whole compile is given them.
  Strings warningArguments;
  /// The macros and language options among `arguments`, for the in-process Clang.
  Strings languageFlags;
  /// The flags that affect code generation, in a canonical spelling so that builds can be compared.
  Strings codeFlags;
  /// What the arguments pass on to ptxas.
  Strings ptxasOptions;
  /// The words of the options files that those name. cuspill gives ptxas these, not the files.
  Strings ptxasFileOptions;
  /// The options files that were read for the command.
  Strings optionsFiles;

  CodeRequest code;
  CodeOptions options;

  bool operator==(const CompileCommand &) const = default;
};

/// Flags from the configuration or the command line. Architectures here replace earlier ones.
struct ExtraFlags {
  Strings flags;
  /// What their relative paths start from.
  std::string folder;
  /// Architectures given separately from the flags. They override any in the flags.
  std::vector<Arch> archs;
};

/// Returns the text of an options file, or nothing if it does not exist.
using ReadOptionsFile = std::function<std::optional<std::string>(const std::string &path)>;

/// Options that match a wildcard in `removed` are left out of the entry. It runs nothing, so a
/// compiler wrapper must have been removed first: see CompilerWrappers.h.
Expected<CompileCommand> parseCommand(const DatabaseEntry &entry,
                                      llvm::ArrayRef<ExtraFlags> extra = {},
                                      const Strings &removed = {},
                                      const ReadOptionsFile &read = readIfPresent);

/// The ptxas options without those that name an options file. The files go to `files`.
Strings withoutOptionsFiles(llvm::ArrayRef<std::string> ptxasOptions, Strings &files);

} // namespace cuspill
