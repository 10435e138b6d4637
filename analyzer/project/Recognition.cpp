#include "project/Recognition.h"

#include "project/CompileCommand.h"
#include "project/CompilerScripts.h"
#include "project/ShellCommand.h"
#include "support/FileKinds.h"

#include <llvm/Support/Path.h>

namespace cuspill {
namespace {

using enum DriverKind;

/// A version may follow each name.
constexpr std::pair<StringRef, DriverKind> programs[] = {
    {"nvcc", Nvcc},
    {"nvcc_wrapper", NvccWrapper},
    {"kokkos_launch_compiler", KokkosLauncher},
    {"crosstool_wrapper_driver_is_not_gcc", Crosstool},
    {"nvc++", HpcSdk},
    {"nvc", HpcSdk},
    {"nvfortran", HpcSdk},
    {"pgc++", HpcSdk},
    {"pgcc", HpcSdk},
    {"pgfortran", HpcSdk},
    {"hipcc", Hip},
    {"amdclang++", Host},
    {"amdclang", Host},
    {"icpx", Host},
    {"icpc", Host},
    {"CC", Host},
};

/// A target triple may also precede these.
constexpr std::pair<StringRef, DriverKind> crossCompilers[] = {
    {"clang++", Clang}, {"clang", Clang}, {"g++", Host}, {"gcc", Host}, {"c++", Host}, {"cc", Host},
};

constexpr StringRef mpiWrappers[] = {"mpicxx", "mpic++",  "mpiCC",   "mpicc",
                                     "mpigxx", "mpiicpc", "mpiicpx", "mpigcc"};

/// These take options of their own, so a word after an option may be the program that they run.
constexpr StringRef launchers[] = {"env",  "time",   "nice",    "srun",   "stdbuf", "timeout",
                                   "exec", "ccache", "sccache", "distcc", "icecc",  "command"};

DriverKind driverOf(StringRef program) {
  const StringRef file = llvm::sys::path::filename(program);
  const StringRef name = file.rtrim("-.0123456789");
  for (const auto &[known, driver] : programs)
    if (name == known)
      return driver;
  // Distributions add the implementation: mpicxx.openmpi, mpicxx-mpich-gcc.
  if (llvm::is_contained(mpiWrappers, file.substr(0, file.find_first_of(".-"))))
    return Mpi;
  for (const auto &[known, driver] : crossCompilers)
    if (name.substr(name.rfind('-') + 1) == known)
      return driver;
  return name.contains("nvcc_wrapper") || name.contains("nvcc-wrapper") ? NvccWrapper : Unknown;
}

bool has(llvm::ArrayRef<std::string> words, std::initializer_list<StringRef> flags) {
  return llvm::any_of(words, [&](StringRef word) { return llvm::is_contained(flags, word); });
}

bool hasPrefix(llvm::ArrayRef<std::string> words, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(words, [&](StringRef word) {
    return llvm::any_of(prefixes, [&](StringRef prefix) { return word.starts_with(prefix); });
  });
}

/// Newer Bazel toolchains call that wrapper `clang` or `nvcc_wrapper`, but only it takes this flag.
bool hasCrosstoolFlags(llvm::ArrayRef<std::string> words) {
  return hasPrefix(words, {"-nvcc_options"});
}

/// Whether the variable that replaces an MPI wrapper's compiler names Kokkos's wrapper.
bool mpiRunsNvccWrapper(const CompilerCall &call) {
  return llvm::any_of(std::array{"OMPI_CXX", "MPICH_CXX", "I_MPI_CXX"},
                      [&](const char *variable) {
                        return findCompiler(wordsOf(variableFor(call.before, variable))).driver ==
                               NvccWrapper;
                      }) ||
         llvm::any_of(call.words, [](StringRef word) {
           return word.consume_front("-cxx=") && driverOf(word) == NvccWrapper;
         });
}

/// The language may also come from an options file, or from nvcc's variables.
std::string fullLanguageOf(const CompilerCall &call, const std::string &folder) {
  if (const StringRef language = languageOf(call.words); !language.empty())
    return language.str();
  Strings files;
  Strings more;
  if (call.driver == Nvcc) {
    withoutOptionsFiles(call.words, files);
    more = wordsOf(variableFor(call.before, "NVCC_PREPEND_FLAGS") + " " +
                   variableFor(call.before, "NVCC_APPEND_FLAGS"));
  }
  for (const std::string &word : call.words)
    if (word.starts_with("@") && !word.ends_with(".modmap"))
      files.push_back(word.substr(1));
  for (const std::string &file : files)
    llvm::append_range(more, wordsOf(readIfPresent(joinPath(folder, file)).value_or("")));
  return languageOf(more).str();
}

/// The flags tell, since Cray's CC and the MPI wrappers pass them to whichever compiler they run.
bool hasOffloadFlags(llvm::ArrayRef<std::string> words) {
  return has(words, {"-cuda", "-stdpar", "-acc", "-hacc"}) ||
         hasPrefix(words, {"-cuda=", "-stdpar=gpu", "-mp=gpu", "-gpu=", "-Mcuda", "-ta=tesla",
                           "-ta=nvidia", "-fsycl-targets=nvptx", "-fopenmp-targets=nvptx",
                           "-foffload=nvptx"}) ||
         llvm::any_of(words,
                      [](StringRef word) {
                        return word.consume_front("-acc=") && !word.contains("host") &&
                               !word.contains("multicore");
                      }) ||
         hasPrefix(words, {"-acc=gpu"}) ||
         (has(words, {"-fopenacc"}) && !has(words, {"-foffload=disable"}));
}

/// Whether a compiler that leads to neither nvcc nor Clang's CUDA mode makes GPU code of the file.
bool makesGpuCode(const CompilerCall &call, StringRef file) {
  const llvm::ArrayRef<std::string> words = call.words;
  // To a compiler that is known, k.cu.cc is C++.
  if ((call.driver == Unknown ? isCudaSource(file) : file.ends_with(".cu")) ||
      file.ends_with(".hip") || file.ends_with_insensitive(".cuf"))
    return true;
  if (call.driver == Hip)
    return isSource(file);
  return hasOffloadFlags(words) ||
         (isSource(file) && has(words, {"-fopenmp"}) && hasPrefix(words, {"--offload-arch=sm_"}));
}

bool compilesOnly(llvm::ArrayRef<std::string> words) {
  return has(words, {"-c", "-dc", "--compile", "--device-c"});
}

/// Whether a wrapper takes a source to nvcc. Where a host compiler has nvcc's flags, it is one that
/// the database does not show.
bool wrapsNvcc(const CompilerCall &call) {
  switch (call.driver) {
  case NvccWrapper:
    return true;
  case Mpi:
    return hasNvccFlags(call.words) || mpiRunsNvccWrapper(call) || languageOf(call.words) == "cuda";
  case Clang:
  case Host:
    return hasNvccFlags(call.words);
  case Unknown:
    return hasNvccFlags(call.words) && compilesOnly(call.words);
  default:
    return false;
  }
}

Dialect dialectOf(const CompilerCall &call, const DatabaseEntry &entry) {
  const llvm::ArrayRef<std::string> words = call.words;
  if (has(words, {"-cc1", "-E", "--host-only"}))
    return Dialect::None;
  if (call.driver == KokkosLauncher && words.size() > 3)
    return dialectOf(has(words, {"-DKOKKOS_DEPENDENCE"})
                         ? CompilerCall{driverOf(words[1]), call.before, words.drop_front(3)}
                         : findCompiler(words.drop_front(3)),
                     entry);
  const bool takesLanguage = llvm::is_contained({Nvcc, Clang, Crosstool}, call.driver);
  const std::string language =
      takesLanguage ? fullLanguageOf(call, entry.folder) : languageOf(words).str();
  const bool saysCuda = language == "cu" || language == "cuda";
  if (!language.empty() && !saysCuda)
    return language == "hip" ? Dialect::Other : Dialect::None;
  if (takesLanguage && (saysCuda || (call.driver != Crosstool && entry.file.ends_with(".cu"))))
    return Dialect::Cuda;
  if (isSource(entry.file) && wrapsNvcc(call))
    return Dialect::Cuda;
  // One command may compile and link.
  const bool compiles = compilesOnly(words) || (call.driver != Unknown && isSource(entry.file) &&
                                                !has(words, {"-M", "-MM"}));
  return call.driver != Nvcc && compiles && (saysCuda || makesGpuCode(call, entry.file))
             ? Dialect::Other
             : Dialect::None;
}

} // namespace

CompilerCall findCompiler(llvm::ArrayRef<std::string> command) {
  const auto isLauncher = [](StringRef word) {
    return llvm::is_contained(launchers, llvm::sys::path::filename(word));
  };
  std::optional<size_t> firstProgram;
  bool inLauncher = false;
  for (size_t at = 0; at < command.size(); ++at) {
    const StringRef word = command[at];
    // Otherwise a word after a flag is a value, as in `wrapper -ccbin clang++`.
    const StringRef previous = at > 0 ? StringRef(command[at - 1]) : "";
    const bool isValue =
        previous.starts_with("-") && previous != "--" && !previous.contains('=') && !inLauncher;
    if (word.starts_with("-") || isValue || isAssignment(word))
      continue;
    if (const DriverKind driver = driverOf(word); driver != Unknown)
      return {driver != Nvcc && hasCrosstoolFlags(command) ? Crosstool : driver,
              command.take_front(at), command.drop_front(at)};
    inLauncher = isLauncher(word);
    if (!inLauncher && !firstProgram)
      firstProgram = at;
  }
  const size_t at = firstProgram.value_or(command.size());
  return {hasCrosstoolFlags(command) ? Crosstool : Unknown, command.take_front(at),
          command.drop_front(at)};
}

bool forwardsNextWord(StringRef word) {
  return (word.starts_with("-X") && !word.contains('=')) || word == "-mllvm" ||
         (word.starts_with("--") && word.ends_with("-options"));
}

StringRef languageOf(llvm::ArrayRef<std::string> words) {
  StringRef language;
  for (size_t at = 0; at < words.size(); ++at) {
    StringRef word = words[at];
    if (forwardsNextWord(word))
      ++at;
    else if ((word == "-x" || word == "--x" || word == "--language") && at + 1 < words.size())
      language = words[++at] == "none" ? language : StringRef(words[at]);
    else if (word.consume_front("-x=") || word.consume_front("--x=") ||
             word.consume_front("--language=") ||
             // Intel's -xHost and -xCORE-AVX2 choose an instruction set.
             (word.consume_front("-x") &&
              llvm::is_contained({"cu", "cuda", "hip", "c", "c++", "c++-header"}, word)))
      language = word;
  }
  return language;
}

bool hasNvccFlags(llvm::ArrayRef<std::string> words) {
  for (size_t at = 0; at < words.size(); ++at) {
    if (!words[at].starts_with("-"))
      continue;
    const auto [name, joined] = StringRef(words[at]).ltrim('-').split('=');
    const StringRef value = joined.empty() && at + 1 < words.size() ? words[at + 1] : joined;
    if (llvm::is_contained({"gencode", "generate-code", "gpu-architecture", "extended-lambda",
                            "expt-extended-lambda", "expt-relaxed-constexpr"},
                           name) ||
        (name == "x" && value == "cu") ||
        (name == "arch" && (value.starts_with("sm_") || value.starts_with("compute_") ||
                            value == "native" || value.starts_with("all"))))
      return true;
  }
  return false;
}

Dialect dialectOf(const DatabaseEntry &entry, CompilerScripts &scripts) {
  const auto dialectOfStep = [&](const DatabaseEntry &step) {
    const CompilerCall call = findCompiler(step.arguments);
    const Dialect shown = dialectOf(call, step);
    Strings hidden = shown == Dialect::Cuda ? Strings() : scripts.commandBehind(call, step.folder);
    if (hidden.empty())
      return shown;
    hidden.insert(hidden.begin(), call.before.begin(), call.before.end());
    const Dialect behind = dialectOf(findCompiler(hidden), step);
    return behind == Dialect::None ? shown : behind;
  };
  return hasShellSyntax(entry.arguments) ? dialectOfStep(compileStepOf(entry))
                                         : dialectOfStep(entry);
}

Dialect dialectOf(const DatabaseEntry &entry) {
  CompilerScripts scripts;
  return dialectOf(entry, scripts);
}

} // namespace cuspill
