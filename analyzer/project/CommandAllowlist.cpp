#include "project/CommandAllowlist.h"

#include "project/NvccOptions.h"
#include "support/Files.h"

#include <llvm/Support/Regex.h>

namespace cuspill {
namespace {

/// Whether the word is safe in a shell. nvcc pastes its arguments into shell commands, with double
/// quotes around macros.
bool staysOneWord(StringRef word) {
  const bool breaksOut = word.find_first_of("\"'\\") != StringRef::npos &&
                         word.find_first_of(" \t<>;|&()") != StringRef::npos;
  return !breaksOut && word.find_first_of("$`\n") == StringRef::npos;
}

bool isHarmlessHostFlag(StringRef flag) {
  static const llvm::Regex known("^-([DUOg]|W[^,]*$|m|std=|pthread|pedantic|pipe|f(no-|PI[CE]|pi["
                                 "ce]|openmp|visibility|gpu-|cuda-|fp-contract|fast-math|"
                                 "permissive|exceptions|stack-protector|[a-z]+-sections|unroll-"
                                 "loops|template-depth|constexpr-))");
  return known.match(flag) && !flag.starts_with("-mllvm");
}

bool isPlain(StringRef word) {
  static const llvm::Regex plain("^[-A-Za-z0-9_=+./:,]*$");
  return plain.match(word);
}

bool isHarmless(StringRef word, Compiler kind) {
  if (kind == Compiler::Clang)
    return isHarmlessHostFlag(word) || !word.starts_with("-") || word == "-Xcuda-ptxas" ||
           word.ltrim('-').starts_with("maxrregcount");
  const auto [option, given] = matchNvccOption(word);
  const StringRef value = given.value_or("");
  if (option == nullptr || option->role == Role::HostFlags)
    return isPlain(word) && isHarmlessHostFlag(option ? value : word);
  if (option->role == Role::Macro)
    return staysOneWord(value);
  const bool forTool = option->shortName.starts_with("-X");
  return isPlain(value) &&
         (!forTool || option->role == Role::PtxasFlags || value.starts_with("--diag")) &&
         !(forTool && value.contains('/'));
}

} // namespace

bool isInstalled(StringRef program, StringRef folder) {
  return isPlain(program) &&
         (!program.contains('/') || (program.starts_with("/") && !isWithin(program, folder) &&
                                     !isWithin(resolvePath(program), folder)));
}

Error expectHarmless(const CompileCommand &command, StringRef folder) {
  const auto refuse = [](StringRef word) {
    return failure("'{0}' could make the compiler run another program", word);
  };
  if (!isInstalled(command.compiler, folder))
    return failure("{0} is a program of the project's own", command.compiler);
  static const llvm::Regex hostCompiler(R"((^|-)(g\+\+|gcc|c\+\+|cc|clang|clang\+\+)(-[0-9.]+)?$)");
  for (const StringRef word : command.toolchainArguments) {
    const auto [name, value] = word.split('=');
    if (!isInstalled(value, folder) || name == "--target-directory" ||
        (name == "--compiler-bindir" && !hostCompiler.match(fileNameOf(value))))
      return refuse(word);
  }
  for (const std::string &word : command.arguments)
    if (!isHarmless(word, command.kind))
      return refuse(word);
  return Error::success();
}

} // namespace cuspill
