// Tells from a command's words, without running anything, which compiler it runs and whether it
// compiles CUDA. Start at dialectOf().
#pragma once

#include "project/Database.h"

namespace cuspill {

/// The program that reads a command's flags.
enum class DriverKind : uint8_t {
  Nvcc,
  Clang,
  /// Kokkos's nvcc_wrapper, which takes a host compiler's flags and compiles every source as CUDA.
  NvccWrapper,
  /// kokkos_launch_compiler, which sends the commands that depend on Kokkos to another compiler.
  KokkosLauncher,
  /// mpicxx and its kin, which add flags and run another compiler.
  Mpi,
  /// The wrapper of TensorFlow's, XLA's and JAX's Bazel toolchain, which runs nvcc for `-x cuda`.
  Crosstool,
  /// GCC, or another compiler for the host alone.
  Host,
  /// nvc++ and the other compilers of NVIDIA's HPC SDK.
  HpcSdk,
  Hip,
  Unknown,
};

struct CompilerCall {
  DriverKind driver = DriverKind::Unknown;
  /// Launchers such as ccache, and variables.
  llvm::ArrayRef<std::string> before;
  /// The program and its arguments. Empty only if the command has no program.
  llvm::ArrayRef<std::string> words;
};

/// Takes one command, as compileStepOf() gives it. The result refers to the words.
CompilerCall findCompiler(llvm::ArrayRef<std::string> command);

/// Whether the word after this one is meant for another tool, as after -Xcompiler.
bool forwardsNextWord(StringRef word);

/// The language of the last -x; empty if there is none.
StringRef languageOf(llvm::ArrayRef<std::string> words);

/// Whether a flag is one that nvcc takes and no host compiler does.
bool hasNvccFlags(llvm::ArrayRef<std::string> words);

enum class Dialect : uint8_t {
  /// It is no compile, or one for the host alone.
  None,
  /// nvcc or Clang compiles it as CUDA, perhaps behind wrappers.
  Cuda,
  /// It looks like GPU code, and nothing in the command leads to nvcc or to Clang's CUDA mode.
  Other,
};

Dialect dialectOf(const DatabaseEntry &entry);

inline bool compilesCuda(const DatabaseEntry &entry) { return dialectOf(entry) == Dialect::Cuda; }

} // namespace cuspill
