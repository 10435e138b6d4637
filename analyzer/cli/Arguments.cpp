#include "cli/Arguments.h"

#include "cli/OptionTable.h"
#include "support/FileKinds.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <cstdlib>

namespace cuspill {
namespace {

constexpr std::pair<StringRef, StringRef> exclusive[] = {
    {"--estimate-only", "--measure-only"},   {"--estimate-only", "--suggest"},
    {"--estimate-only", "--sass"},           {"--baseline", "--against"},
    {"--cache-dir", "--no-cache"},           {"--shard", "--suggest"},
    {"--estimate-method", "--measure-only"}, {"--sweep", "--max-registers"}};

template <class Named> Strings namesIn(llvm::ArrayRef<Named> table) {
  Strings names;
  for (const Named &each : table)
    names.push_back(each.name.str());
  return names;
}

/// pre-commit puts the files after a hook's arguments, even if those end in compiler flags.
void takeTrailingFiles(Strings &flags, Strings &paths) {
  const auto isFile = [&](size_t at) {
    const auto takesIt = [&](StringRef option) {
      return at > 0 && StringRef(flags[at - 1]).ends_with(option);
    };
    return !flags[at].starts_with("-") &&
           (isSource(flags[at]) || isHeader(flags[at]) ||
            llvm::sys::fs::is_regular_file(flags[at])) &&
           llvm::none_of(std::array{"-include", "-imacros", "-optf", "--options-file", "-ccbin",
                                    "--compiler-bindir"},
                         takesIt);
  };
  for (; !flags.empty() && isFile(flags.size() - 1); flags.pop_back())
    paths.push_back(flags.back());
}

bool isValueFor(const Option &option, StringRef word) {
  if (option.needsValue())
    return !word.starts_with("--");
  return !option.value.empty() && word.ltrim("0123456789,").empty();
}

/// Takes one option from the words: `--name value`, `--name=value`, `-j 4` or `-j4`.
Expected<const Option *> takeOption(llvm::ArrayRef<std::string> &words, Arguments &arguments) {
  const StringRef word = words.consume_front();
  const StringRef name = word.starts_with("--") ? word.split('=').first : word.take_front(2);
  const Option *option = findNamed(commandOptions(), name);
  if (option == nullptr) {
    if (!word.starts_with("--") || word.contains('_'))
      return failure("unknown option '{0}'; compiler flags go after --", word);
    return failure("unknown option '{0}'{1}", name, suggestion(name, namesIn(commandOptions())));
  }
  StringRef value = word.drop_front(name.size());
  if (option->value.empty() && !value.empty())
    return failure("{0} takes no value", name);
  if (!value.consume_front("=") && value.empty() && !words.empty() &&
      isValueFor(*option, words.front()))
    value = words.consume_front();
  if (option->needsValue() && value.empty())
    return failure("{0} needs a value: {0} {1}", name, option->value);
  if (!option->isOf(arguments.command))
    return failure("{0} is not an option of this command", name);
  if (Error error = option->apply(arguments, value))
    return failure("{0}: {1}", name, llvm::toString(std::move(error)));
  return option;
}

/// The compiler's name and every word after it belong to the compile command.
Expected<Arguments> parseLaunch(llvm::ArrayRef<std::string> words, Arguments arguments) {
  while (!words.empty() && words.front().starts_with("-") && words.front() != "--")
    if (auto option = takeOption(words, arguments); !option)
      return option.takeError();
  arguments.compileCommand = words.drop_while([](StringRef word) { return word == "--"; }).vec();
  if (arguments.compileCommand.empty())
    return failure("'cuspill launch' needs a compile command, as in 'cuspill launch nvcc -c k.cu'");
  return arguments;
}

Error expectComplete(const Arguments &arguments) {
  const StringRef format = arguments.output.main.format->name;
  const bool plain = format == "text" || format == "json";
  if (arguments.command == Command::Baseline && arguments.output.main.file.empty())
    return failure("'cuspill baseline' needs the file to write: -o FILE");
  if (arguments.command == Command::Diff && arguments.request.selection.paths.size() != 2)
    return failure("'cuspill diff' needs OLD and NEW, each a compiled file, a folder of them, a "
                   "baseline or a JSON result");
  if (arguments.command == Command::Merge && arguments.request.selection.paths.empty())
    return failure("'cuspill merge' needs the JSON results to join");
  if (arguments.command == Command::Bisect &&
      (arguments.bisect.good.empty() || arguments.request.kernel.empty()))
    return failure("'cuspill bisect' needs --good REV and --kernel NAME");
  if (arguments.command == Command::Bisect && !plain)
    return failure("'cuspill bisect' writes text or json, not {0}", format);
  if (arguments.command == Command::Explain && !plain)
    return failure("'cuspill explain' writes text or json, not {0}", format);
  if (arguments.command == Command::Suggest && !plain && format != "sarif")
    return failure("'cuspill suggest' writes text, json or sarif, not {0}", format);
  return Error::success();
}

} // namespace

Expected<Arguments> parseArguments(llvm::ArrayRef<std::string> words, Settings defaults) {
  const auto isHelp = [](StringRef word) { return word == "--help" || word == "-h"; };
  Arguments arguments;
  if (words.empty() || words.front() == "--")
    return failure("name a command, as in 'cuspill check kernel.cu'");
  const StringRef name = words.consume_front();
  if (isHelp(name))
    return arguments;
  const CommandName *command = findNamed(commandNames(), name);
  if (command == nullptr)
    return failure("unknown command '{0}'{1}", name, suggestion(name, namesIn(commandNames())));
  auto own = words.take_until([](StringRef word) { return word == "--"; });
  if (llvm::any_of(command->command == Command::Launch ? own.take_front() : own, isHelp)) {
    arguments.selection().paths = {name.str()};
    return arguments;
  }

  arguments.command = command->command;
  arguments.settings = std::move(defaults);
  arguments.selection().baseline = {BaselineChoice::Kind::Configured};
  arguments.settings.compilerWrapper = wordsOf(StringRef(std::getenv("CUSPILL_LAUNCHER")));
  if (arguments.command == Command::Launch)
    return parseLaunch(words, std::move(arguments));
  if (own.size() < words.size())
    arguments.overrides().flags = words.drop_front(own.size() + 1).vec();
  std::vector<StringRef> given;
  while (!own.empty()) {
    if (!own.front().starts_with("-")) {
      arguments.selection().paths.push_back(own.consume_front());
      continue;
    }
    auto option = takeOption(own, arguments);
    if (!option)
      return option.takeError();
    given.push_back((*option)->name);
  }
  if (arguments.command == Command::Hook && arguments.overrides().flags)
    takeTrailingFiles(*arguments.overrides().flags, arguments.selection().paths);
  for (const auto &[one, other] : exclusive)
    if (llvm::is_contained(given, one) && llvm::is_contained(given, other))
      return failure("{0} and {1} cannot be given together", one, other);
  const auto isHtml = [](const Output &output) { return output.format->name == "html"; };
  // A merge may be asked for HTML.
  if (llvm::is_contained(given, "--shard") || isHtml(arguments.output.main) ||
      llvm::any_of(arguments.output.reports, isHtml))
    arguments.request.depth.listsSass = true;
  if (Error error = expectComplete(arguments))
    return error;
  return arguments;
}

} // namespace cuspill
