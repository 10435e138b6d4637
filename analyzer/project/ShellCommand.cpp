#include "project/ShellCommand.h"

#include "project/Recognition.h"
#include "support/Files.h"
#include "support/Identifiers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

namespace cuspill {
namespace {

bool isSeparator(StringRef word) {
  return word == "&&" || word == "||" || word == ";" || word == "|";
}

bool isShell(StringRef word) {
  return llvm::is_contained({"sh", "bash", "dash", "zsh"}, llvm::sys::path::filename(word));
}

/// A separator need not have spaces around it: `cd src;` or `cd src&&nvcc`.
void addPlainWord(StringRef word, std::vector<Strings> &commands) {
  const bool ends = word.consume_back(";");
  for (const StringRef part : llvm::split(word, "&&")) {
    if (!part.empty())
      commands.back().push_back(part.str());
    commands.emplace_back();
  }
  if (!ends)
    commands.pop_back();
}

/// The words have lost their quotes, so a separator inside a flag is taken for part of its value.
std::vector<Strings> commandsIn(llvm::ArrayRef<std::string> words) {
  std::vector<Strings> commands(1);
  unsigned subshells = 0;
  for (size_t at = 0; at < words.size(); ++at) {
    StringRef word = words[at];
    const bool isValue = word.starts_with("-") || (at > 0 && words[at - 1] == "-D");
    if (isSeparator(word)) {
      commands.emplace_back();
      continue;
    }
    if (commands.back().empty() && word.consume_front("("))
      ++subshells;
    if (subshells > 0 && word.count(')') > word.count('(') && word.consume_back(")"))
      --subshells;
    if (commands.back().size() == 2 && isShell(commands.back().front())) {
      commands.back().push_back(word.str()); // a script
      continue;
    }
    if (isValue || words[at].empty())
      commands.back().push_back(word.str());
    else
      addPlainWord(word, commands);
  }
  llvm::erase_if(commands, std::mem_fn(&Strings::empty));
  return commands;
}

/// Removes `env -C FOLDER` or `cmake -E chdir FOLDER`, and returns that folder.
std::string takeFolder(Strings &words) {
  const std::string program = fileNameOf(words.front());
  size_t count = 0;
  if (program == "env" && words.size() > 3 && (words[1] == "-C" || words[1] == "--chdir"))
    count = 3;
  else if (program == "env" && words.size() > 2 && words[1].starts_with("--chdir="))
    count = 2;
  else if (program == "cmake" && words.size() > 4 && words[1] == "-E" && words[2] == "chdir")
    count = 4;
  if (count == 0)
    return "";
  StringRef folder = words[count - 1];
  folder.consume_front("--chdir=");
  std::string taken = folder.str();
  words.erase(words.begin(), words.begin() + static_cast<ptrdiff_t>(count));
  return taken;
}

bool isLibtool(StringRef word) { return word.ends_with("libtool"); }

/// Leaves the compile that `libtool --mode=compile` runs, and its variables.
void removeLibtool(Strings &words) {
  const auto program = llvm::find_if_not(words, isAssignment);
  auto word = program != words.end() && isShell(*program) ? program + 1 : program;
  if (word == words.end() || !isLibtool(*word))
    return;
  for (++word; word != words.end() && word->starts_with("-"); ++word)
    if ((*word == "--tag" || *word == "--mode") && word + 1 != words.end())
      ++word;
  Strings compile(words.begin(), program);
  for (; word != words.end(); ++word) {
    if (StringRef flags = *word; flags.consume_front("-Wc,"))
      for (const StringRef flag : llvm::split(flags, ','))
        compile.push_back(flag.str());
    else if (*word == "-Xcompiler" && word + 1 != words.end())
      compile.push_back(*++word);
    else if (!llvm::is_contained(
                 {"-prefer-pic", "-prefer-non-pic", "-no-suppress", "-shared", "-static"}, *word))
      compile.push_back(*word);
  }
  words = std::move(compile);
}

/// Replaces $NAME and ${NAME} where one of the NAME=VALUE words gives the value.
std::string expanded(StringRef word, const Strings &variables) {
  std::string result;
  while (word.contains('$')) {
    auto [before, rest] = word.split('$');
    const bool braced = rest.consume_front("{");
    const std::string prefix = rest.take_while(isIdentifierCharacter).str() + "=";
    rest = rest.drop_while(isIdentifierCharacter);
    const auto set = llvm::find_if(llvm::reverse(variables),
                                   [&](StringRef other) { return other.starts_with(prefix); });
    if (set != variables.rend() && (!braced || rest.consume_front("}")))
      result += before.str() + set->substr(prefix.size());
    else
      result += word.drop_back(rest.size());
    word = rest;
  }
  return result + word.str();
}

/// The words have lost their quotes, so only one that starts with a variable is split.
Strings expanded(const Strings &words, const Strings &variables) {
  Strings result;
  for (const std::string &word : words) {
    const std::string value = expanded(StringRef(word), variables);
    llvm::append_range(result,
                       word.starts_with("$") && value != word ? wordsOf(value) : Strings{value});
  }
  return result;
}

/// Each command that runs a program, with its folder and the variables set so far.
void addSteps(DatabaseEntry state, llvm::ArrayRef<std::string> line,
              std::vector<DatabaseEntry> &steps) {
  for (const Strings &command : commandsIn(line)) {
    Strings words = expanded(command, state.arguments);
    removeLibtool(words);
    if (words.empty())
      continue;
    if ((words.front() == "cd" || words.front() == "pushd") && words.size() > 1) {
      state.folder = resolvePath(words.back(), state.folder);
    } else if (words.front() == "export" || llvm::all_of(words, isAssignment)) {
      llvm::copy_if(words, std::back_inserter(state.arguments), isAssignment);
    } else if (words.size() == 3 && isShell(words.front()) && words[1].ends_with("c")) {
      addSteps(state, wordsOf(words[2]), steps);
    } else {
      DatabaseEntry &step = steps.emplace_back(state);
      if (const std::string folder = takeFolder(words); !folder.empty())
        step.folder = resolvePath(folder, state.folder);
      llvm::append_range(step.arguments, words);
    }
  }
}

} // namespace

bool isAssignment(StringRef word) {
  const StringRef name = word.take_while(isIdentifierCharacter);
  return !name.empty() && word.substr(name.size()).starts_with("=");
}

std::string variableFor(llvm::ArrayRef<std::string> wordsBefore, const char *name) {
  for (const StringRef word : llvm::reverse(wordsBefore))
    if (const auto [variable, value] = word.split('='); variable == name && word != name)
      return value.str();
  return StringRef(std::getenv(name)).str();
}

bool hasShellSyntax(llvm::ArrayRef<std::string> words) {
  if (words.empty())
    return false;
  const StringRef program = llvm::sys::path::filename(words.front());
  return isShell(program) || isLibtool(program) || program == "env" || program == "cmake" ||
         words.front().starts_with("(") ||
         (isAssignment(words.front()) && llvm::any_of(words, isLibtool)) ||
         llvm::any_of(words, [](StringRef word) {
           return !word.starts_with("-") && word.find_first_of("&|;") != StringRef::npos;
         });
}

bool needsShell(StringRef word) {
  return word.starts_with("$") || word.starts_with("`") ||
         (word.starts_with("-I") && word.find_first_of("$`") != StringRef::npos);
}

std::vector<DatabaseEntry> stepsOf(const DatabaseEntry &entry) {
  std::vector<DatabaseEntry> steps;
  addSteps({entry.folder, entry.file, {}}, entry.arguments, steps);
  return steps;
}

DatabaseEntry compileStepOf(DatabaseEntry entry) {
  if (!hasShellSyntax(entry.arguments))
    return entry;
  const std::vector<DatabaseEntry> steps = stepsOf(entry);
  if (steps.empty())
    return entry;
  // A line may also make a folder, list the dependencies, or compile another source.
  const auto likelihood = [&](const DatabaseEntry &step) {
    const auto has = [&](StringRef word) { return llvm::is_contained(step.arguments, word); };
    return std::tuple(
        findCompiler(step.arguments).driver != DriverKind::Unknown,
        llvm::any_of(step.arguments,
                     [&](StringRef word) { return fileNameOf(word) == fileNameOf(entry.file); }),
        !has("-M") && !has("-MM") && !has("-E"), has("-c"));
  };
  DatabaseEntry step = std::ranges::max(steps, {}, likelihood);
  // Some tools give the file as the command spells it, from the folder that the line changes to.
  if (const std::string moved = rebased(entry.file, entry.folder, step.folder);
      moved != entry.file && !exists(entry.file) && exists(moved))
    step.file = resolveFolderOf(moved);
  return step;
}

} // namespace cuspill
