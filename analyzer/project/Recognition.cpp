#include "project/Recognition.h"

#include "project/CompileCommand.h"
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

Dialect dialectOf(const CompilerCall &call, const DatabaseEntry &entry) {
  const llvm::ArrayRef<std::string> words = call.words;
  if (has(words, {"-cc1", "-E", "--host-only"}))
    return Dialect::None;
  const bool takesLanguage =
      call.driver == Nvcc || call.driver == Clang || call.driver == Crosstool;
  const std::string language =
      takesLanguage ? fullLanguageOf(call, entry.folder) : languageOf(words).str();
  const bool saysCuda = language == "cu" || language == "cuda";
  const bool compiles = has(words, {"-c", "-dc", "--compile", "--device-c"});
  const auto dialectIf = [](bool condition, Dialect dialect) {
    return condition ? dialect : Dialect::None;
  };
  if (language == "hip")
    return Dialect::Other;
  if (!language.empty() && !saysCuda)
    return Dialect::None;
  if (takesLanguage && (saysCuda || (call.driver != Crosstool && entry.file.ends_with(".cu"))))
    return Dialect::Cuda;

  switch (call.driver) {
  case Nvcc:
    return Dialect::None;
  case NvccWrapper:
    return dialectIf(isSource(entry.file), Dialect::Cuda);
  case Hip:
    return dialectIf(isSource(entry.file) || entry.file.ends_with(".hip"), Dialect::Other);
  case HpcSdk:
    return dialectIf(compiles && (isCudaSource(entry.file) || saysCuda ||
                                  StringRef(entry.file).ends_with_insensitive(".cuf") ||
                                  has(words, {"-cuda", "-stdpar", "-stdpar=gpu", "-mp=gpu"}) ||
                                  hasPrefix(words, {"-gpu=", "-Mcuda", "-ta=tesla"})),
                     Dialect::Other);
  case KokkosLauncher:
    if (words.size() < 4)
      return Dialect::None;
    if (!has(words, {"-DKOKKOS_DEPENDENCE"}))
      return dialectOf(findCompiler(words.drop_front(3)), entry);
    return dialectOf({driverOf(words[1]), call.before, words.drop_front(3)}, entry);
  case Mpi:
    if (isSource(entry.file) && (mpiRunsNvccWrapper(call) || saysCuda))
      return Dialect::Cuda;
    break;
  case Clang:
  case Crosstool:
  case Host:
  case Unknown:
    break;
  }
  // A launcher that the database does not show must take these flags to nvcc.
  if (isSource(entry.file) && hasNvccFlags(words) && (compiles || call.driver != Unknown))
    return Dialect::Cuda;
  const bool offloads =
      hasPrefix(words, {"-fsycl-targets=nvptx", "-fopenmp-targets=nvptx", "-foffload=nvptx"}) ||
      (isSource(entry.file) && has(words, {"-fopenmp"}) &&
       hasPrefix(words, {"--offload-arch=sm_"}));
  return dialectIf(compiles && (isCudaSource(entry.file) || entry.file.ends_with(".hip") ||
                                saysCuda || offloads),
                   Dialect::Other);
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
    const bool isValue =
        at > 0 && command[at - 1].starts_with("-") && command[at - 1] != "--" && !inLauncher;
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

Dialect dialectOf(const DatabaseEntry &entry) {
  if (!hasShellSyntax(entry.arguments))
    return dialectOf(findCompiler(entry.arguments), entry);
  const DatabaseEntry step = compileStepOf(entry);
  return dialectOf(findCompiler(step.arguments), step);
}

} // namespace cuspill
