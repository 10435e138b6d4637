#include "worker/ClangArguments.h"

#include "support/Files.h"

#include <clang/Basic/OffloadArch.h>
#include <llvm/Support/VersionTuple.h>

namespace cuspill {
namespace {

/// Clang has no family targets; the architecture's own features include the family's. For an
/// architecture that is newer than Clang, it is the nearest one before that.
Arch clangArchFor(Arch ptx) {
  const auto isKnown = [](Arch arch) {
    return clang::StringToOffloadArch(arch.name()) != clang::OffloadArch::UNKNOWN;
  };
  for (unsigned number = ptx.number; number > 0; --number)
    for (const Arch arch : {Arch{number, ptx.suffix != 0 ? 'a' : '\0'}, Arch{number}})
      if (isKnown(arch))
        return arch;
  return ptx;
}

Strings targetArguments(const Job &job) {
  const Arch ptx = job.target.ptx;
  const Arch known = clangArchFor(ptx);
  Strings arguments{"--cuda-device-only",
                    "--cuda-gpu-arch=" + known.name(),
                    "--cuda-feature=+ptx90",
                    "-Xclang",
                    "-target-sdk-version=12.9",
                    "-U__CUDA_ARCH_LIST__",
                    "-D__CUDA_ARCH_LIST__=" + job.archList};
  if (known.number != ptx.number)
    llvm::append_values(arguments, "-U__CUDA_ARCH__",
                        formatted("-D__CUDA_ARCH__={0}0", ptx.number));
  if (job.command.kind == Compiler::Clang)
    return arguments;
  if (ptx.suffix == 'a')
    arguments.push_back(formatted("-D__CUDA_ARCH_SPECIFIC__={0}0", ptx.number));
  if (ptx.suffix != 0)
    arguments.push_back(formatted("-D__CUDA_ARCH_FAMILY_SPECIFIC__={0}0", ptx.number));
  return arguments;
}

/// Spelt out, because Clang's own search knows few toolkit layouts and picks its own libstdc++.
Strings systemHeaders(const Job &job, const Installation &installation) {
  Strings arguments{"-nocudainc", "-nocudalib", "--no-cuda-version-check", "-nostdlibinc",
                    "-resource-dir=" + installation.clangResources};
  const auto add = [&](StringRef flag, const std::string &path) {
    arguments.insert(arguments.end(), {flag.str(), path});
  };
  if (llvm::VersionTuple version;
      !version.tryParse(job.toolchain.version) && version >= llvm::VersionTuple(13, 2))
    add("-isystem", joinPath(installation.shims, "cuda-13.2"));
  for (const std::string &folder : job.toolchain.includeFolders)
    add("-isystem", folder);
  add("-isystem", joinPath(installation.clangResources, "include/cuda_wrappers"));
  Strings compilersOwn;
  for (const std::string &folder : job.toolchain.hostIncludeFolders) {
    if (StringRef(folder).contains("/c++"))
      add("-stdlib++-isystem", folder);
    else if (!exists(joinPath(folder, "stdarg.h")))
      add("-idirafter", folder);
    else if (!exists(joinPath(folder, "__clang_cuda_runtime_wrapper.h")))
      compilersOwn.push_back(folder); // GCC's, for omp.h
  }
  for (const std::string &folder : compilersOwn)
    add("-idirafter", folder);
  add("-idirafter", joinPath(installation.shims, "fallback"));
  return arguments;
}

Impersonation impersonationFor(const Job &job) {
  if (job.command.kind != Compiler::Nvcc)
    return Impersonation::None;
  return StringRef(fileNameOf(job.toolchain.hostCompiler)).contains("clang")
             ? Impersonation::Nvcc
             : Impersonation::NvccWithGcc;
}

} // namespace

Strings clangCommandFor(const Job &job, const Installation &installation) {
  const CompileCommand &command = job.command;
  const CodeOptions &options = command.options;
  Strings arguments{"clang++", "-x", "cuda", "-std=gnu++17", "-fgpu-defer-diag",
                    // Mangles as nvcc does, so that the two sides' kernels find each other.
                    "-fclang-abi-compat=17", "-fconstexpr-steps=100000000", "-fbracket-depth=2048",
                    // CUDA 13.2's headers expect it of a header that Clang replaces.
                    "-D_NV_RSQRT_SPECIFIER=", "-include", "__clang_cuda_runtime_wrapper.h",
                    "-include", joinPath(installation.shims, "cuspill_nvcc.h")};
  llvm::append_range(arguments, targetArguments(job));
  llvm::append_range(arguments, job.toolchain.versionMacros);
  if (options.relocatable)
    arguments.insert(arguments.end(), {"-fgpu-rdc", "-D__CUDACC_RDC__"});
  // nvcc searches its own headers after -I and before -isystem.
  for (const bool beforeToolkit : {true, false}) {
    for (const PathOption &option : command.paths)
      if ((option.flag == "-I") == beforeToolkit)
        arguments.insert(arguments.end(),
                         {option.isFromEnvironment() ? "-isystem" : option.flag, option.path});
    if (beforeToolkit)
      llvm::append_range(arguments, systemHeaders(job, installation));
  }
  // nvcc's -std=c++17 keeps GNU's extensions, such as typeof.
  for (const std::string &flag : command.languageFlags)
    arguments.push_back(command.kind == Compiler::Nvcc ? replaceAll(flag, "-std=c++", "-std=gnu++")
                                                       : flag);
  return arguments;
}

EstimateRequest estimateRequestFor(const Job &job, const Installation &installation) {
  const CodeOptions &options = job.command.options;
  Strings arguments = clangCommandFor(job, installation);
  arguments.insert(arguments.end(),
                   {"-S", "-emit-llvm", "-O3", "-Wno-everything", "-ferror-limit=200"});
  return {.arguments = std::move(arguments),
          .libdevice = job.toolchain.libdevice,
          .arch = job.target.arch,
          .math = {!options.fastMath, options.preciseDivision.value_or(!options.fastMath),
                   options.preciseSqrt.value_or(!options.fastMath),
                   options.flushesDenormals.value_or(options.fastMath), options.contracts},
          .maxRegisters = options.maxRegisters,
          .ptxas = options.ptxas,
          .paths = job.paths,
          .impersonation = impersonationFor(job),
          .restrictsPointers = options.restrictsPointers,
          .source = job.command.file};
}

} // namespace cuspill
