#include "project/CompilerScripts.h"

#include "project/ShellCommand.h"
#include "support/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

namespace cuspill {
namespace {

using enum DriverKind;

constexpr const char *allArguments = "$@";

/// Empty if the file is anything but a script.
std::string textOfScript(const std::string &path) {
  constexpr uint64_t largestScript = 200'000;
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status) || !llvm::sys::fs::is_regular_file(status) ||
      status.getSize() > largestScript)
    return "";
  const std::string text = readIfPresent(path).value_or("");
  return text.starts_with("#!") ? text : "";
}

/// The script as one line of commands.
Strings wordsOfScript(StringRef text) {
  const std::string joined = replaceAll(text, "\\\n", " ");
  Strings words;
  for (const StringRef line : linesOf(joined)) {
    for (const std::string &word : wordsOf(line)) {
      if (word.starts_with("#"))
        break;
      const bool forwards = llvm::is_contained({"$*", "${@}", "${*}", "${1+$@}"}, word);
      words.push_back(forwards ? allArguments : word);
    }
    words.emplace_back(";");
  }
  return words;
}

Strings withArguments(const Strings &pattern, llvm::ArrayRef<std::string> arguments) {
  Strings command;
  for (const std::string &word : pattern)
    llvm::append_range(command, word == allArguments ? arguments : llvm::ArrayRef(word));
  return command;
}

Strings patternOf(StringRef program, const std::string &folder, unsigned depth);

/// Follows a command of a script to a compiler. Empty if it leads to none.
Strings patternOfStep(const DatabaseEntry &step, unsigned depth) {
  const CompilerCall call = findCompiler(step.arguments);
  if (call.words.empty() || !llvm::is_contained(call.words, allArguments))
    return {};
  const Strings words = call.driver == Unknown
                            ? withArguments(patternOf(call.words.front(), step.folder, depth + 1),
                                            call.words.drop_front())
                            : call.words.vec();
  Strings pattern;
  if (!words.empty())
    llvm::copy_if(call.before, std::back_inserter(pattern), isAssignment);
  llvm::append_range(pattern, words);
  return pattern;
}

Strings patternOf(StringRef program, const std::string &folder, unsigned depth) {
  constexpr unsigned deepest = 3;
  const auto found = llvm::sys::findProgramByName(program.contains('/') ? joinPath(folder, program)
                                                                        : program.str());
  if (!found || depth == deepest)
    return {};
  const std::string path = resolvePath(*found);
  if (llvm::is_contained({Nvcc, NvccWrapper}, findCompiler(path).driver))
    return {path, allArguments};
  const std::string text = textOfScript(path);
  if (StringRef(text).contains("NVCC_WRAPPER_DEFAULT_COMPILER") &&
      StringRef(text).contains("nvcc_command=")) // It is a renamed copy.
    return {"nvcc_wrapper", allArguments};
  Strings pattern;
  for (const DatabaseEntry &step : stepsOf({folder, "", wordsOfScript(text)})) {
    Strings other = patternOfStep(step, depth);
    if (pattern.empty())
      pattern = std::move(other);
    else if (!other.empty() && findCompiler(other).driver != findCompiler(pattern).driver)
      return {};
  }
  return pattern;
}

} // namespace

Strings CompilerScripts::commandBehind(const CompilerCall &call, const std::string &folder) {
  if (call.words.empty() || !llvm::is_contained({Host, Clang, Unknown}, call.driver))
    return {};
  const StringRef program = call.words.front();
  const auto [known, isNew] =
      patterns.try_emplace(program.contains('/') ? joinPath(folder, program) : program.str());
  if (isNew)
    known->second = patternOf(program, folder, 0);
  return withArguments(known->second, call.words.drop_front());
}

} // namespace cuspill
