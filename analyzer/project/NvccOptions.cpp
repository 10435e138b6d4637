#include "project/NvccOptions.h"

namespace cuspill {
namespace {

using enum Arity;
using enum Role;

constexpr NvccOption table[] = {
    // Phases and outputs
    {"--cuda", "-cuda", None, Drop},
    {"--cubin", "-cubin", None, Drop},
    {"--fatbin", "-fatbin", None, Drop},
    {"--ptx", "-ptx", None, Drop},
    {"--optix-ir", "-optix-ir", None, Drop},
    {"--ltoir", "-ltoir", None, Lto},
    {"--preprocess", "-E", None, Drop},
    {"--compile", "-c", None, Drop},
    {"--device-c", "-dc", None, Relocatable},
    {"--device-w", "-dw", None, Drop},
    {"--device-link", "-dlink", None, Drop},
    {"--link", "-link", None, Drop},
    {"--lib", "-lib", None, Drop},
    {"--run", "-run", None, Drop},
    {"--run-args", "-run-args", List, Drop},
    {"--output-file", "-o", Value, Output},
    {"--output-directory", "-odir", Value, Drop},
    {"--objdir-as-tempdir", "-objtemp", None, Drop},
    {"--keep", "-keep", None, Drop},
    {"--keep-dir", "-keep-dir", Value, Drop},
    {"--save-temps", "-save-temps", None, Drop},
    {"--clean-targets", "-clean", None, Drop},
    {"--time", "-time", Value, Drop},
    {"--fdevice-time-trace", "-fdevice-time-trace", Value, Drop},
    {"--fdevice-syntax-only", "-fdevice-syntax-only", None, Drop},
    {"--dryrun", "-dryrun", None, Drop},
    {"--verbose", "-v", None, Drop},
    {"--verbose2", "-v2", None, Drop},
    {"--resource-usage", "-res-usage", None, Drop},
    {"--threads", "-t", Value, Drop},
    {"--jobserver", "-jobserver", None, Drop},
    {"--list-gpu-code", "-code-ls", None, Drop},
    {"--list-gpu-arch", "-arch-ls", None, Drop},
    {"--help", "-h", None, Drop},
    {"--version", "-V", None, Drop},
    {"--x", "-x", Value, Drop},
    {"--options-file", "-optf", List, OptionsFile},
    // Dependency files
    {"--generate-dependencies", "-M", None, Drop},
    {"--generate-nonsystem-dependencies", "-MM", None, Drop},
    {"--generate-dependencies-with-compile", "-MD", None, Drop},
    {"--generate-nonsystem-dependencies-with-compile", "-MMD", None, Drop},
    {"--generate-dependency-targets", "-MP", None, Drop},
    {"--dependency-output", "-MF", Value, Drop},
    {"--dependency-target-name", "-MT", Value, Drop},
    {"--input-drive-prefix", "-idp", Value, Drop},
    {"--dependency-drive-prefix", "-ddp", Value, Drop},
    {"--drive-prefix", "-dp", Value, Drop},
    // Linking and packaging
    {"--library", "-l", List, Drop},
    {"--library-path", "-L", List, Drop},
    {"--archiver-binary", "-arbin", Value, Drop},
    {"--cudart", "-cudart", Value, Drop},
    {"--cudadevrt", "-cudadevrt", Value, Drop},
    {"--shared", "-shared", None, Drop},
    {"--linker-options", "-Xlinker", List, Drop},
    {"--archive-options", "-Xarchive", List, Drop},
    {"--nvlink-options", "-Xnvlink", List, Drop},
    {"--fatbin-options", "-Xfatbin", List, Drop},
    {"--no-device-link", "-nodlink", None, Drop},
    {"--no-compress", "-no-compress", None, Drop},
    {"--compress-mode", "-compress-mode", Value, Drop},
    {"--host-linker-script", "-hls", Value, Drop},
    {"--augment-host-linker-script", "-aug-hls", None, Drop},
    {"--relocatable-link", "-r", None, Drop},
    {"--host-relocatable-link", "-r", None, Drop},
    {"--relocatable-ptx", "-reloc-ptx", None, Drop},
    {"--forward-unknown-to-host-linker", "-forward-unknown-to-host-linker", None, Drop},
    // Diagnostics and line tables
    {"--disable-warnings", "-w", None, Warning},
    {"--Werror", "-Werror", List, Warning},
    {"--Wreorder", "-Wreorder", None, Warning},
    {"--Wdefault-stream-launch", "-Wdefault-stream-launch", None, Warning},
    {"--Wmissing-launch-bounds", "-Wmissing-launch-bounds", None, Warning},
    {"--Wext-lambda-captures-this", "-Wext-lambda-captures-this", None, Warning},
    {"--Wno-deprecated-declarations", "-Wno-deprecated-declarations", None, Warning},
    {"--Wno-deprecated-gpu-targets", "-Wno-deprecated-gpu-targets", None, Drop},
    {"--display-error-number", "-err-no", None, Drop},
    {"--no-display-error-number", "-no-err-no", None, Drop},
    {"--diag-error", "-diag-error", List, Warning},
    {"--diag-warn", "-diag-warn", List, Warning},
    {"--diag-suppress", "-diag-suppress", List, Pass},
    {"--brief-diagnostics", "-brief-diag", Value, Drop},
    {"--optimization-info", "-opt-info", List, Drop},
    {"--ftemplate-backtrace-limit", "-ftemplate-backtrace-limit", Value, Drop},
    {"--generate-line-info", "-lineinfo", None, Drop},
    {"--version-ident", "-dQ", Value, Drop},
    {"--source-in-ptx", "-src-in-ptx", None, Drop},
    {"--debug", "-g", None, Drop},
    {"--profile", "-pg", None, Drop},
    // The host compiler
    {"--compiler-bindir", "-ccbin", Value, Toolchain},
    {"--allow-unsupported-compiler", "-allow-unsupported-compiler", None, Toolchain},
    {"--target-directory", "-target-dir", Value, Toolchain},
    {"--libdevice-directory", "-ldir", Value, Toolchain},
    {"--dont-use-profile", "-noprof", None, Toolchain},
    {"--qpp-config", "-qpp-config", Value, Toolchain},
    {"--use-local-env", "-use-local-env", None, Drop},
    {"--force-cl-env-setup", "-force-cl-env-setup", None, Drop},
    {"--compiler-options", "-Xcompiler", List, HostFlags},
    {"--forward-unknown-to-host-compiler", "-forward-unknown-to-host-compiler", None, Pass},
    {"--forward-unknown-opts", "-forward-unknown-opts", None, Pass},
    {"--optimize", "-O", Value, Pass},
    {"--machine", "-m", Value, Pass},
    {"--m64", "-m64", None, Pass},
    // The language
    {"--define-macro", "-D", List, Macro, "-D"},
    {"--undefine-macro", "-U", List, Macro, "-U"},
    {"--include-path", "-I", List, Path, "-I"},
    {"--system-include", "-isystem", List, Path, "-isystem"},
    {"--pre-include", "-include", List, Path, "-include"},
    {"--std", "-std", Value, Standard, "-std="},
    {"--ftemplate-depth", "-ftemplate-depth", Value, Pass, "-ftemplate-depth="},
    {"--no-exceptions", "-noeh", None, Pass},
    {"--no-host-device-initializer-list", "-nohdinitlist", None, Pass},
    {"--no-host-device-move-forward", "-nohdmoveforward", None, Pass},
    {"--expt-relaxed-constexpr", "-expt-relaxed-constexpr", None, Pass,
     "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"--extended-lambda", "-extended-lambda", None, Pass, "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"--expt-extended-lambda", "-expt-extended-lambda", None, Pass, "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"--default-stream", "-default-stream", Value, Pass},
    {"--static-global-template-stub", "-static-global-template-stub", Value, Pass},
    {"--device-entity-has-hidden-visibility", "-device-entity-has-hidden-visibility", Value, Pass},
    {"--skip-ptx-semantics-check", "-skip-ptx-semantics-check", None, Pass},
    {"--frandom-seed", "-frandom-seed", Value, Pass},
    {"--cudafe-options", "-Xcudafe", List, Pass},
    // Device code
    {"--gpu-architecture", "-arch", Value, GpuArchitecture},
    {"--gpu-code", "-code", List, GpuCode},
    {"--generate-code", "-gencode", Value, GenerateCode},
    {"--relocatable-device-code", "-rdc", Value, Relocatable},
    {"--dlink-time-opt", "-dlto", None, Lto},
    {"--lto", "-lto", None, Lto},
    {"--gen-opt-lto", "-gen-opt-lto", None, Drop},
    {"--device-debug", "-G", None, Debug},
    {"--dopt", "-dopt", Value, DeviceOptimisation},
    {"--maxrregcount", "-maxrregcount", Value, MaxRegisters},
    {"--use_fast_math", "-use_fast_math", None, FastMath},
    {"--prec-div", "-prec-div", Value, PreciseDivision},
    {"--prec-sqrt", "-prec-sqrt", Value, PreciseSqrt},
    {"--ptxas-options", "-Xptxas", List, PtxasFlags},
    {"--cicc-options", "-Xcicc", List, Code},
    {"--fdevice-sanitize", "-fdevice-sanitize", Value, Code},
    {"--ftz", "-ftz", Value, FlushDenormals},
    {"--fmad", "-fmad", Value, Contract},
    {"--restrict", "-restrict", None, Restrict},
    {"--entries", "-e", List, Code},
    {"--Ofast-compile", "-Ofc", Value, FastCompile},
    {"--split-compile", "-split-compile", Value, Code},
    {"--split-compile-extended", "-split-compile-extended", Value, Code},
    {"--extra-device-vectorization", "-extra-device-vectorization", None, Code},
    {"--extensible-whole-program", "-ewp", None, Code},
    {"--keep-device-functions", "-keep-device-functions", None, Code},
    {"--compile-as-tools-patch", "-astoolspatch", None, Code},
    {"--jump-table-density", "-jtd", Value, Code},
    {"--device-stack-protector", "-device-stack-protector", Value, Code},
    {"--sanitize", "-sanitize", Value, Code},
    {"--no-align-double", "--no-align-double", None, Code},
};

} // namespace

llvm::ArrayRef<NvccOption> nvccOptions() { return table; }

OptionMatch matchNvccOption(StringRef word) {
  const auto [name, value] = word.split('=');
  for (const NvccOption &option : table) {
    if (name != option.longName && name != option.shortName)
      continue;
    if (name.size() == word.size())
      return {&option, std::nullopt};
    return {&option, value};
  }
  // Only these options take a joined value: -Ipath, -O3. Matching others by prefix would capture
  // the host compiler's flags, such as -march and -external.
  for (const StringRef prefix : {"-D", "-U", "-I", "-L", "-l", "-O", "-t", "-isystem"})
    if (word.starts_with(prefix))
      return {matchNvccOption(prefix).option, word.drop_front(prefix.size())};
  return {};
}

} // namespace cuspill
