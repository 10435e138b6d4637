#include "project/TidyArguments.h"

#include "project/CommandParser.h"
#include "project/NvccQuoting.h"
#include "support/Files.h"

namespace cuspill {
namespace {

bool takesValue(StringRef name) {
  return llvm::is_contained({"checks", "config", "config-file", "exclude-header-filter",
                             "export-fixes", "extra-arg", "extra-arg-before", "format-style",
                             "header-filter", "line-filter", "load", "p", "removed-arg",
                             "store-check-profile", "vfsoverlay", "warnings-as-errors"},
                            name);
}

/// Keeps the macros, the include paths and the standard, which both nvcc and Clang accept.
Strings portableFlagsIn(const Strings &given) {
  const Strings flags = withPreprocessorFlagsInline(given);
  Strings kept;
  for (const std::string &flag : flags)
    if (flag.starts_with("-std="))
      kept.push_back(replaceAll(flag, "gnu++", "c++"));
  for (size_t at = 0; at < flags.size(); ++at)
    for (const StringRef name : {"-D", "-U", "-I", "-isystem", "-include"}) {
      if (!flags[at].starts_with(name) || (flags[at] == name && at + 1 == flags.size()))
        continue;
      const std::string value = flags[at] == name ? flags[++at] : flags[at].substr(name.size());
      kept.insert(kept.end(), {name.str(), replaceAll(value, ",", "\\,")});
      break;
    }
  return kept;
}

} // namespace

Expected<TidyArguments> parseTidyArguments(const Strings &words) {
  TidyArguments arguments;
  const auto own = llvm::ArrayRef(words).take_until([](StringRef word) { return word == "--"; });
  if (own.size() < words.size())
    arguments.flags = llvm::ArrayRef(words).drop_front(own.size() + 1).vec();
  CompileCommand unused;
  auto expanded = expandResponseFiles(own.vec(), {{}, currentFolder(), {}, readIfPresent}, unused);
  if (!expanded)
    return expanded.takeError();
  for (llvm::ArrayRef<std::string> rest = *expanded; !rest.empty();) {
    std::string word = rest.consume_front();
    if (!word.starts_with("-") || word == "-") {
      arguments.files.push_back(word);
      continue;
    }
    if (takesValue(StringRef(word).ltrim('-')) && !rest.empty())
      word += "=" + rest.consume_front();
    const auto [name, value] = StringRef(word).ltrim('-').split('=');
    if (name == "p")
      arguments.database = value;
    else
      arguments.options.push_back(word);
    if (name == "extra-arg")
      arguments.adjustments.after.push_back(value.str());
    else if (name == "extra-arg-before")
      arguments.adjustments.before.push_back(value.str());
    else if (name == "removed-arg")
      arguments.adjustments.removed.push_back(value.str());
  }
  return arguments;
}

void TidyAdjustments::addTo(CommandOverrides &overrides) const {
  llvm::append_range(overrides.leadingFlags, portableFlagsIn(before));
  llvm::append_range(overrides.addedFlags, portableFlagsIn(after));
  llvm::append_range(overrides.removedFlags, removed);
}

bool areClangFlags(const Strings &flags) {
  return llvm::any_of(flags, [](StringRef flag) {
    return flag == "cuda" || flag == "-xcuda" || flag.starts_with("--cuda-") ||
           flag.starts_with("--offload-") || flag.starts_with("-nocuda");
  });
}

Expected<Strings> asNvccFlags(const Strings &clangFlags, const Strings &removed) {
  DatabaseEntry entry{.folder = currentFolder(), .arguments = {"clang++"}};
  llvm::append_range(entry.arguments, clangFlags);
  auto command = parseCommand(entry, {}, removed);
  if (!command)
    return command.takeError();
  Strings flags = portableFlagsIn(command->languageFlags);
  for (const PathOption &option : command->paths)
    if (!StringRef(option.path).contains("__clang_") &&
        !StringRef(option.path).contains("/lib/clang/"))
      flags.push_back(nvccHostFlag(option.flag + option.path));
  for (const Target &target : command->code.targets)
    flags.push_back(
        formatted("-gencode=arch={0},code={1}", target.ptx.virtualName(), target.arch.name()));
  const CodeOptions &options = command->options;
  if (options.fastMath)
    flags.emplace_back("--use_fast_math");
  if (options.relocatable)
    flags.emplace_back("-rdc=true");
  if (options.maxRegisters != 0)
    flags.push_back(formatted("-maxrregcount={0}", options.maxRegisters));
  return flags;
}

} // namespace cuspill
