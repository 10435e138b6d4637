#include "project/CompilerWrappers.h"

#include "project/CommandAllowlist.h"
#include "project/CommandParser.h"
#include "project/CompilerScripts.h"
#include "project/ShellCommand.h"
#include "project/TidyArguments.h"
#include "project/Toolchain.h"
#include "support/Cache.h"
#include "support/FileKinds.h"
#include "support/Log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

namespace cuspill {
namespace {

constexpr std::chrono::seconds questionTimeLimit{60};

/// It does not exist, so a wrapper that takes a question for an order has nothing to compile.
constexpr const char *absentSource = "/nonexistent/cuspill.cpp";

/// A value from the CMakeCache.txt in or above the folder; empty if it names no file.
std::string programInCMakeCache(const std::string &folder, StringRef variable) {
  const auto build = findFolderUpward(folder, "CMakeCache.txt");
  const std::string text =
      build ? readIfPresent(joinPath(*build, "CMakeCache.txt")).value_or("") : "";
  const size_t at = text.find(formatted("\n{0}:", variable));
  const std::string path =
      StringRef(text).substr(at).ltrim().split('\n').first.split('=').second.trim().str();
  return !path.empty() && exists(path) ? path : "";
}

/// A wrapper's arguments, without the source and the files that it would write.
struct Arguments {
  /// Macros and include paths, as nvcc takes them. They are what differs between the commands of a
  /// build, so leaving them out of the question lets one answer serve many commands.
  Strings preprocessor;
  Strings others;
};

Arguments splitArguments(llvm::ArrayRef<std::string> words) {
  Arguments split;
  for (size_t at = 0; at < words.size(); ++at) {
    const StringRef word = words[at];
    const bool followed = at + 1 < words.size();
    constexpr std::array<StringRef, 5> flags{"-D", "-U", "-I", "-isystem", "-iquote"};
    const auto *const flag =
        llvm::find_if(flags, [&](StringRef name) { return word.starts_with(name); });
    if (followed && (forwardsNextWord(word) || word == "-include")) {
      llvm::append_values(split.others, words[at], words[at + 1]);
      ++at;
    } else if (llvm::is_contained({"-o", "-MF", "-MT", "-MQ"}, word)) {
      ++at;
    } else if (flag != flags.end()) {
      StringRef value = word == *flag && followed ? words[++at] : word.drop_front(flag->size());
      value.consume_front("=");
      llvm::append_values(split.preprocessor, flag->str(),
                          replaceAll(replaceAll(value, "\\,", ","), ",", "\\,"));
    } else if (!llvm::is_contained({"-c", "-MD", "-MMD", "--replace-pragma-ident"}, word) &&
               !word.starts_with("-frandom-seed=") && (word.starts_with("-") || !isSource(word))) {
      split.others.push_back(word.str());
    }
  }
  return split;
}

/// Bazel's wrapper takes Clang's flags, and nvcc's own behind -nvcc_options.
Expected<Strings> translateCrosstoolFlags(const Strings &words) {
  Strings clangFlags;
  Strings own{"-x", "cu", "-c"};
  for (size_t at = 0; at < words.size(); ++at) {
    auto [name, option] = StringRef(words[at]).split('=');
    if (name != "-nvcc_options") {
      clangFlags.push_back(words[at]);
      continue;
    }
    if (option.empty() && at + 1 < words.size())
      option = words[++at];
    own.push_back(option == "relaxed-constexpr" ? "--expt-relaxed-constexpr" : "--" + option.str());
  }
  auto flags = asNvccFlags(clangFlags);
  if (flags)
    llvm::append_range(*flags, own);
  return flags;
}

/// Takes a command apart, one wrapper at a time.
class Unwrapper {
public:
  Unwrapper(WrapperCache &cache, StringRef untrusted, const DatabaseEntry &entry,
            llvm::ArrayRef<std::string> before)
      : cache(cache), untrusted(untrusted), entry(entry) {
    llvm::copy_if(before, std::back_inserter(variables), isAssignment);
  }

  Expected<Unwrapped> run(const Strings &command, unsigned depth = 0) {
    constexpr unsigned deepest = 8;
    const auto [driver, before, words] = findCompiler(command);
    if (words.empty() || depth == deepest)
      return failure("its compiler wrappers lead to no compiler; check OMPI_CXX and MPICH_CXX");
    if (driver == DriverKind::KokkosLauncher)
      return run(behindKokkosLauncher(words), depth + 1);
    const Strings hidden = CompilerScripts().commandBehind({driver, before, words}, entry.folder);
    if (isReadAndNotRun(driver, words, hidden)) {
      const CompilerCall call = findCompiler(hidden);
      llvm::append_range(variables, call.before);
      assumption = formatted("{0} is taken to do nothing but run {1} with the flags in its text",
                             words.front(), call.words.front());
      return run(call.words.vec(), depth + 1);
    }
    auto inner = behind(driver, words, findCompiler(hidden));
    if (!inner)
      return inner.takeError();
    if (driver == DriverKind::Mpi)
      return run(*inner, depth + 1);
    inner->insert(inner->begin(), variables.begin(), variables.end());
    return Unwrapped{{entry.folder, entry.file, std::move(*inner), standsForNvcc}, assumption};
  }

private:
  /// Only a script around nvcc_wrapper can be asked for the flags that it adds, such as the
  /// architecture. One that adds none to nvcc's, or is named after the Clang that it runs, can be
  /// run in the compiler's place.
  bool isReadAndNotRun(DriverKind driver, llvm::ArrayRef<std::string> words,
                       const Strings &hidden) const {
    const CompilerCall call = findCompiler(hidden);
    return untrusted.empty() && call.driver != driver && call.driver != DriverKind::NvccWrapper &&
           (call.driver != DriverKind::Nvcc || call.words.size() > words.size()) &&
           llvm::none_of(call.words, needsShell) && !hasNvccFlagsForHost(call) &&
           compilesCuda({entry.folder, entry.file, hidden});
  }

  static bool hasNvccFlagsForHost(const CompilerCall &call) {
    return llvm::is_contained({DriverKind::Host, DriverKind::Clang}, call.driver) &&
           hasNvccFlags(call.words);
  }

  /// `hidden` is what the program runs, if it is a link or a script.
  Expected<Strings> behind(DriverKind driver, llvm::ArrayRef<std::string> words,
                           const CompilerCall &hidden) {
    if (hidden.driver == DriverKind::NvccWrapper)
      return behindNvccWrapper(untrusted.empty() ? words : hidden.words);
    if (hidden.driver == DriverKind::Nvcc)
      return behindScript(words);
    switch (driver) {
    case DriverKind::Mpi:
      return behindMpi(words);
    case DriverKind::NvccWrapper:
      return behindNvccWrapper(words);
    case DriverKind::Crosstool:
      return behindCrosstool(words);
    case DriverKind::Clang:
    case DriverKind::Host:
      return hasNvccFlags(words) ? behindHiddenLauncher(words) : words.vec();
    case DriverKind::Unknown:
      return behindScript(words);
    default:
      return words.vec();
    }
  }

  /// The program's path; empty if it is missing.
  std::string pathOf(StringRef program) const {
    const auto found = llvm::sys::findProgramByName(
        program.contains('/') ? resolveFolderOf(program, entry.folder) : program.str());
    return found && exists(*found) ? *found : "";
  }
  /// Likewise, but also empty if the command's words must not reach a program.
  std::string runnable(StringRef program) const { return untrusted.empty() ? pathOf(program) : ""; }

  Expected<ProcessOutput> ask(const std::string &program, const Strings &arguments) const {
    Process process{.arguments = {program}, .folder = entry.folder, .timeLimit = questionTimeLimit};
    llvm::append_range(process.arguments, arguments);
    for (const StringRef word : variables)
      process.environment[word.split('=').first.str()] = word.split('=').second.str();
    return cache.answerOf(process);
  }

  void setDefault(const char *variable, StringRef value) {
    if (variableFor(variables, variable).empty())
      variables.push_back(formatted("{0}={1}", variable, value));
  }

  /// A wrapper runs the nvcc on the build's PATH, which a hook or an editor may not have.
  std::string buildsNvcc() const {
    const std::string nvcc = programInCMakeCache(entry.folder, "CUDAToolkit_NVCC_EXECUTABLE");
    return nvcc.empty() ? valueOrLog(defaultNvcc(), "assuming an nvcc on PATH").value_or("nvcc")
                        : nvcc;
  }

  Strings nvccCommand(const std::string &nvcc, const Arguments &given,
                      llvm::ArrayRef<std::string> shown) const {
    Strings command{nvcc == "nvcc" ? buildsNvcc() : nvcc};
    llvm::append_range(command, given.preprocessor);
    for (size_t at = 0; at < shown.size() && shown[at] != "&&"; ++at)
      if (shown[at] == "-o")
        ++at;
      else if (shown[at] != absentSource)
        command.push_back(shown[at]);
    if (const auto output = llvm::find(entry.arguments, "-o"); entry.arguments.end() - output > 1)
      llvm::append_values(command, output[0], output[1]);
    command.push_back(entry.file);
    return command;
  }

  /// kokkos_launch_compiler KOKKOS-COMPILER CXX COMMAND...
  Strings behindKokkosLauncher(llvm::ArrayRef<std::string> words) {
    if (words.size() < 4)
      return {};
    Strings command = words.drop_front(3).vec();
    if (llvm::is_contained(words, "-DKOKKOS_DEPENDENCE")) {
      setDefault("NVCC_WRAPPER_DEFAULT_COMPILER", words[2]);
      command = findCompiler(words.drop_front(3)).words.vec();
      if (!command.empty())
        command.front() = words[1];
    }
    return command;
  }

  /// Open MPI, MPICH and their derivatives all answer -show.
  Expected<Strings> behindMpi(llvm::ArrayRef<std::string> words) const {
    Strings question;
    Strings rest;
    for (const std::string &word : words.drop_front())
      (word.starts_with("-cxx=") || word.starts_with("-cc=") ? question : rest).push_back(word);
    const std::string program = pathOf(words.front());
    if (!untrusted.empty() &&
        (!question.empty() || !variables.empty() || !isInstalled(program, untrusted)))
      return failure("an editor does not run {0} for a build that .cuspill.yaml names; give the "
                     "build in the editor's settings or to 'cuspill lsp'",
                     words.front());
    llvm::append_values(question, "-show", "-c", absentSource);
    if (program.empty())
      return failure("its compiler {0} is not installed here; put it on PATH, or configure the "
                     "build again",
                     words.front());
    auto answer = ask(program, question);
    if (!answer)
      return answer.takeError();
    Strings shown = wordsOf(answer->out);
    if (answer->status != 0 || !llvm::is_contained(shown, absentSource))
      return failure("{0} does not answer -show as an MPI wrapper does{1}", words.front(),
                     answer->err.empty() ? "" : ":" + complaintIn(answer->err));
    llvm::erase(shown, "-c");
    shown.insert(shown.erase(llvm::find(shown, absentSource)), rest.begin(), rest.end());
    return shown;
  }

  /// nvcc_wrapper's --show prints the words that it gives nvcc, with no quotes of its own. Warnings
  /// come before that line.
  Expected<Strings> shownBy(const std::string &program, const Arguments &given) const {
    Strings question{"--show"};
    llvm::append_range(question, given.others);
    llvm::append_values(question, "-c", absentSource);
    auto answer = ask(program, question);
    if (!answer)
      return answer.takeError();
    for (const StringRef line : linesOf(answer->status == 0 ? StringRef(answer->out) : "")) {
      llvm::SmallVector<StringRef> parts;
      llvm::SplitString(line, parts);
      const Strings shown(parts.begin(), parts.end());
      if (const CompilerCall call = findCompiler(shown);
          call.driver == DriverKind::Nvcc && llvm::is_contained(shown, absentSource))
        return nvccCommand(call.words.front(), given, call.words.drop_front());
    }
    return failure("{0} --show prints no nvcc command:{1}", fileNameOf(program),
                   complaintIn(answer->out + answer->err));
  }

  /// What nvcc_wrapper does, in essence: nvcc gets the flags that it knows, and the host compiler
  /// gets the others.
  Strings imitateNvccWrapper(const Arguments &given) const {
    Strings flags{"-forward-unknown-to-host-compiler", "-x", "cu", "-c"};
    if (const std::string host = variableFor(variables, "NVCC_WRAPPER_DEFAULT_COMPILER");
        !host.empty() && !llvm::is_contained(given.others, "-ccbin"))
      llvm::append_values(flags, "-ccbin", host);
    for (const std::string &word : given.others)
      if (!llvm::is_contained({"-pedantic", "-Wpedantic", "-ansi"}, word))
        flags.push_back(word == "-O" ? "-O2" : replaceAll(word, "-std=gnu++", "-std=c++"));
    return nvccCommand("nvcc", given, flags);
  }

  Expected<Strings> behindNvccWrapper(llvm::ArrayRef<std::string> words) {
    const Arguments given = splitArguments(words.drop_front());
    if (const std::string program = runnable(words.front()); !program.empty())
      return shownBy(program, given);
    assumption =
        formatted("{0} cannot be run here, so its flags go to nvcc as they are", words.front());
    return imitateNvccWrapper(given);
  }

  /// CMake leaves RULE_LAUNCH_COMPILE out of the database, which then shows a host compiler with
  /// nvcc's flags. Kokkos notes its launcher in CMake's cache, and keeps nvcc_wrapper beside it.
  Expected<Strings> behindHiddenLauncher(llvm::ArrayRef<std::string> words) {
    setDefault("NVCC_WRAPPER_DEFAULT_COMPILER", words.front());
    Strings command = words.vec();
    command.front() = programInCMakeCache(entry.folder, "Kokkos_NVCC_WRAPPER");
    if (const std::string launcher = programInCMakeCache(entry.folder, "Kokkos_COMPILE_LAUNCHER");
        command.front().empty() && !launcher.empty())
      command.front() = joinPath(parentOf(launcher), "nvcc_wrapper");
    if (!command.front().empty())
      return behindNvccWrapper(command);
    assumption = formatted("the build gives {0} nvcc's flags through a wrapper that the database "
                           "does not show, so they go to nvcc as they are",
                           words.front());
    return imitateNvccWrapper(splitArguments(words.drop_front()));
  }

  /// The wrapper has no dry run. With --cuda_log it prints its shell command before it runs it, and
  /// nvcc then stops at the absent source.
  Expected<Strings> behindCrosstool(llvm::ArrayRef<std::string> words) {
    CompileCommand unused;
    auto expanded = expandResponseFiles(words.drop_front().vec(),
                                        {{}, entry.folder, {}, readIfPresent}, unused);
    if (!expanded || languageOf(*expanded) != "cuda")
      return expanded ? words.vec() : std::move(expanded);
    const Arguments given = splitArguments(*expanded);
    Strings question = given.others;
    llvm::append_values(question, "--cuda_log", "-c", absentSource, "-o", "/nonexistent/cuspill.o");
    const std::string program = runnable(words.front());
    const auto answer = program.empty()
                            ? std::nullopt
                            : valueOrLog(ask(program, question), "cannot ask " + program);
    for (StringRef line : linesOf(answer ? StringRef(answer->out) : "")) {
      line.consume_front("gpus/crosstool: ");
      const Strings shown = wordsOf(line);
      if (const CompilerCall call = findCompiler(shown);
          call.driver == DriverKind::Nvcc && llvm::is_contained(shown, absentSource))
        return nvccCommand(call.words.front(), given, call.words.drop_front());
    }
    assumption = formatted("{0} does not tell its nvcc command, so its flags are translated",
                           fileNameOf(words.front()));
    auto flags = translateCrosstoolFlags(given.others);
    if (!flags)
      return flags;
    return nvccCommand("nvcc", given, *flags);
  }

  /// A program of an unknown name may be a copy of nvcc_wrapper, or a script that hands its
  /// arguments to nvcc. Both answer --version as nvcc does.
  Expected<Strings> behindScript(llvm::ArrayRef<std::string> words) {
    const std::string program = runnable(words.front());
    const auto version = program.empty()
                             ? std::nullopt
                             : valueOrLog(ask(program, {"--version"}), "cannot ask " + program);
    const Arguments given = splitArguments(words.drop_front());
    if (!version || !StringRef(version->out).contains("Cuda compilation tools")) {
      if (llvm::is_contained(words, "-DKOKKOS_DEPENDENCE") && hasNvccFlags(words))
        return behindHiddenLauncher(words);
      return words.vec();
    }
    if (auto shown = valueOrLog(shownBy(program, given), "taking it for nvcc itself"))
      return std::move(*shown);
    standsForNvcc = true;
    return words.vec();
  }

  WrapperCache &cache;
  StringRef untrusted;
  const DatabaseEntry &entry;
  /// As NAME=VALUE.
  Strings variables;
  std::string assumption;
  bool standsForNvcc = false;
};

} // namespace

Expected<Unwrapped> WrapperCache::unwrap(const DatabaseEntry &entry, StringRef untrusted) {
  DatabaseEntry step = compileStepOf(entry);
  const CompilerCall call = findCompiler(step.arguments);
  if (call.words.empty() || call.driver == DriverKind::Nvcc)
    return Unwrapped{std::move(step)};
  return Unwrapper(*this, untrusted, step, call.before).run(call.words.vec());
}

Expected<ProcessOutput> WrapperCache::answerOf(const Process &question) {
  Strings key = question.arguments;
  key.push_back(identityOf(question.arguments.front()));
  for (const auto &[variable, value] : question.environment)
    key.push_back(variable + "=" + value.value_or(""));
  const std::scoped_lock lock(mutex);
  if (const auto known = answers.find(key); known != answers.end())
    return known->second;
  auto answer = run(question);
  if (answer)
    answers[key] = *answer;
  return answer;
}

} // namespace cuspill
