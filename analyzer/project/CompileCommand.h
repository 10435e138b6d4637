// A parsed nvcc or Clang command for a CUDA source. Start at parseCommand().
#pragma once

#include "model/KernelLaunch.h"
#include "model/Target.h"
#include "project/Database.h"

namespace cuspill {

enum class Compiler : uint8_t { Nvcc, Clang };

/// An option that names a header or a folder of headers.
struct PathOption {
  /// As GCC and Clang spell it: -I, -isystem, -iquote, -idirafter or -include.
  std::string flag;
  std::string path;

  bool operator==(const PathOption &) const = default;
};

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
  /// The macros and language options among `arguments`, for the in-process Clang.
  Strings languageFlags;
  /// The flags that affect code generation, in a canonical spelling so that builds can be compared.
  Strings codeFlags;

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

/// Whether the entry is nvcc or Clang compiling CUDA, perhaps behind a launcher such as ccache.
bool compilesCuda(const DatabaseEntry &entry);

/// Whether the entry names a language other than CUDA with -x.
bool compiledAsAnotherLanguage(const DatabaseEntry &entry);

/// Options that match a wildcard in `removed` are left out of the entry.
Expected<CompileCommand> parseCommand(const DatabaseEntry &entry,
                                      llvm::ArrayRef<ExtraFlags> extra = {},
                                      const Strings &removed = {});

/// The same command for a copy of the tree in another place.
CompileCommand relocated(CompileCommand command, StringRef from, StringRef to);

} // namespace cuspill
