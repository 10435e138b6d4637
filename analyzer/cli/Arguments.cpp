#include "cli/Arguments.h"

#include "checks/Rules.h"
#include "driver/Inputs.h"
#include "support/Cache.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

template <class Value>
Error choose(Value &result, StringRef word,
             std::initializer_list<std::pair<const char *, Value>> choices) {
  Strings names;
  for (const auto &[name, value] : choices) {
    if (word == name) {
      result = value;
      return Error::success();
    }
    names.emplace_back(name);
  }
  return failure("unknown value '{0}'{1}", word, suggestion(word, names));
}

template <class Value, class Given> Error set(Value &result, const Given &value) {
  result = Value(value);
  return Error::success();
}

template <class Value> Error setCount(Value &result, StringRef word) {
  unsigned count = 0;
  if (!llvm::to_integer(word, count, 10) || count == 0)
    return failure("expected a whole number above zero, not '{0}'", word);
  return set(result, count);
}

Error addArchs(std::vector<Arch> &archs, StringRef list) {
  auto parsed = Arch::parseList(list);
  if (!parsed)
    return parsed.takeError();
  llvm::append_range(archs, *parsed);
  return Error::success();
}

Strings formatNames() {
  Strings names;
  for (const Format &format : formats())
    names.push_back(format.name.str());
  return names;
}

Error setFormat(Output &output, StringRef name) {
  output.format = llvm::find_if(formats(), [&](const Format &f) { return f.name == name; });
  if (output.format == formats().end())
    return failure("unknown format '{0}'{1}", name, suggestion(name, formatNames()));
  return Error::success();
}

Error addReport(Arguments &arguments, StringRef value) {
  const auto [format, file] = value.split('=');
  if (file.empty())
    return failure("expected FORMAT=FILE, as in sarif=cuspill.sarif, not '{0}'", value);
  return setFormat(arguments.reports.emplace_back(Output{.file = file.str()}), format);
}

struct Option {
  StringRef name;
  /// Empty for an option without a value.
  StringRef value;
  StringRef help;
  Error (*apply)(Arguments &, StringRef);
  /// The commands that take it; none stands for all.
  llvm::ArrayRef<Command> commands;
};

constexpr Command reporting[] = {Command::Check, Command::Hook};
constexpr Command estimating[] = {Command::Check, Command::Hook, Command::Lsp};
constexpr Command writing[] = {Command::Check, Command::Hook, Command::Baseline, Command::Compdb};
constexpr Command serving[] = {Command::Lsp};

constexpr Option options[] = {
    {"-p", "BUILD_DIR", "take the compile commands from this build",
     [](Arguments &a, StringRef v) { return set(a.run.database, v); }},
    {"--arch", "sm_90,sm_120", "check these architectures instead of the build's",
     [](Arguments &a, StringRef v) { return addArchs(a.run.archs, v); }},
    {"--nvcc", "PATH", "use this toolkit; give it twice to compare two",
     [](Arguments &a, StringRef v) {
       a.run.nvccs.push_back(v.str());
       return Error(Error::success());
     }},
    {"--jit", "ARCH,...", "also assemble the build's PTX for these GPUs, as the driver would",
     [](Arguments &a, StringRef v) { return addArchs(a.run.jit, v); }},
    {"--estimate-only", "", "run no nvcc compile; every finding is an estimate",
     [](Arguments &a, StringRef) { return set(a.run.measure, false); }, estimating},
    {"--measure-only", "", "run no Clang; causes and launches are missing",
     [](Arguments &a, StringRef) { return set(a.run.estimate, false); }},
    {"--baseline", "FILE", "report what is worse than in this baseline",
     [](Arguments &a, StringRef v) { return set(a.run.baselineFile, v); }, reporting},
    {"--against", "REV", "report what is worse than in this git revision",
     [](Arguments &a, StringRef v) { return set(a.run.againstRevision, v); }, reporting},
    {"--no-baseline", "", "do not use the configuration's baseline",
     [](Arguments &a, StringRef) { return set(a.run.configuredBaseline, false); }, reporting},
    {"--show-known", "", "also show the findings that the baseline already has",
     [](Arguments &a, StringRef) { return set(a.run.showKnown, true); }, reporting},
    {"--format", "FORMAT", "the report's format (default: text)",
     [](Arguments &a, StringRef v) { return setFormat(a.output, v); }, reporting},
    {"--report", "FORMAT=FILE", "also write the report so; give it once for each file", addReport,
     reporting},
    {"-o", "FILE", "write the report, baseline or database to this file",
     [](Arguments &a, StringRef v) { return set(a.output.file, v); }, writing},
    {"--fail-on", "error|warning|never",
     "the least measured level that gives status 1 (default: error)",
     [](Arguments &a, StringRef v) {
       return choose(a.failOn, v,
                     {{"error", Level::Error}, {"warning", Level::Warning}, {"never", Level::Off}});
     },
     reporting},
    {"--color", "auto|always|never", "colour the text (default: on a terminal)",
     [](Arguments &a, StringRef v) {
       return choose<std::optional<bool>>(
           a.colour, v, {{"auto", std::nullopt}, {"always", true}, {"never", false}});
     }},
    {"-j", "N", "run N compiles at once (default: one a core)",
     [](Arguments &a, StringRef v) { return setCount(a.run.jobs, v); }},
    {"--timeout", "SECONDS", "stop a compile after this long (default: 1800)",
     [](Arguments &a, StringRef v) { return setCount(a.run.timeLimit, v); }},
    {"--cache-dir", "DIR", "keep the cache here (default: ~/.cache/cuspill)",
     [](Arguments &a, StringRef v) { return set(a.run.cacheFolder, resolvePath(v)); }},
    {"--no-cache", "", "neither read nor write the cache",
     [](Arguments &a, StringRef) { return set(a.run.cacheFolder, ""); }},
    {"--stdio", "", "for 'lsp', which always speaks on its standard streams",
     [](Arguments &, StringRef) { return Error(Error::success()); }, serving},
};

constexpr std::pair<StringRef, StringRef> exclusive[] = {{"--estimate-only", "--measure-only"},
                                                         {"--baseline", "--against"},
                                                         {"--cache-dir", "--no-cache"}};

/// pre-commit puts the files after a hook's arguments, even if those end in compiler flags.
void takeTrailingFiles(Strings &flags, Strings &paths) {
  const auto isFile = [&](size_t at) {
    return !flags[at].starts_with("-") && (isSource(flags[at]) || isHeader(flags[at])) &&
           (at == 0 || !flags[at - 1].ends_with("-include"));
  };
  for (; !flags.empty() && isFile(flags.size() - 1); flags.pop_back())
    paths.push_back(flags.back());
}

/// Takes one option from the words: `--name value`, `--name=value`, `-j 4` or `-j4`.
Expected<const Option *> takeOption(llvm::ArrayRef<std::string> &words, Arguments &arguments) {
  const StringRef word = words.consume_front();
  const StringRef name = word.starts_with("--") ? word.split('=').first : word.take_front(2);
  const auto *option = llvm::find_if(options, [&](const Option &o) { return o.name == name; });
  if (option == std::end(options)) {
    if (!word.starts_with("--") || word.contains('_'))
      return failure("unknown option '{0}'; compiler flags go after --", word);
    Strings names;
    for (const Option &known : options)
      names.push_back(known.name.str());
    return failure("unknown option '{0}'{1}", name, suggestion(name, names));
  }
  StringRef value = word.drop_front(name.size());
  if (option->value.empty() && !value.empty())
    return failure("{0} takes no value", name);
  if (!value.consume_front("=") && value.empty() && !option->value.empty() && !words.empty() &&
      !words.front().starts_with("--"))
    value = words.consume_front();
  if (!option->value.empty() && value.empty())
    return failure("{0} needs a value: {0} {1}", name, option->value);
  if (!option->commands.empty() && !llvm::is_contained(option->commands, arguments.command))
    return failure("{0} is no option of this command", name);
  if (Error error = option->apply(arguments, value))
    return failure("{0}: {1}", name, llvm::toString(std::move(error)));
  return option;
}

} // namespace

Expected<Arguments> parseArguments(llvm::ArrayRef<std::string> words) {
  Arguments arguments;
  const auto own = words.take_until([](StringRef word) { return word == "--"; });
  if (llvm::is_contained(own, "--help") || llvm::is_contained(own, "-h"))
    return arguments;
  if (own.empty())
    return failure("name a command, as in 'cuspill check kernel.cu'");
  if (own.size() < words.size())
    arguments.run.flags = words.drop_front(own.size() + 1).vec();
  words = own;
  if (Error error = choose(arguments.command, words.consume_front(),
                           {{"check", Command::Check},
                            {"baseline", Command::Baseline},
                            {"hook", Command::Hook},
                            {"lsp", Command::Lsp},
                            {"compdb", Command::Compdb},
                            {"doctor", Command::Doctor},
                            {"help", Command::Help},
                            {"--version", Command::Version}}))
    return failure(
        "{0}", replaceAll(llvm::toString(std::move(error)), "unknown value", "unknown command"));

  arguments.run.cacheFolder = Cache::defaultFolder();
  std::vector<StringRef> given;
  while (!words.empty()) {
    if (!words.front().starts_with("-")) {
      arguments.run.paths.push_back(words.consume_front());
      continue;
    }
    auto option = takeOption(words, arguments);
    if (!option)
      return option.takeError();
    given.push_back((*option)->name);
  }
  if (arguments.command == Command::Hook && arguments.run.flags)
    takeTrailingFiles(*arguments.run.flags, arguments.run.paths);
  for (const auto &[one, other] : exclusive)
    if (llvm::is_contained(given, one) && llvm::is_contained(given, other))
      return failure("{0} and {1} cannot be given together", one, other);
  if (arguments.command == Command::Baseline && arguments.output.file.empty())
    return failure("'cuspill baseline' needs the file to write: -o FILE");
  return arguments;
}

std::string helpText() {
  std::string text =
      R"(cuspill finds register spills and lost occupancy in CUDA kernels, without a GPU.

Usage:
  cuspill check [PATH...] [OPTIONS] [-- COMPILER FLAGS...]   analyse files, headers or folders
  cuspill baseline [PATH...] [OPTIONS] -o FILE               record today's figures
  cuspill hook [FILE...] [OPTIONS]                           check what is staged, against HEAD
  cuspill lsp [OPTIONS]                                      serve an editor
  cuspill compdb [-p BUILD_DIR] [-o FILE]                    write commands that clangd can read
  cuspill doctor [--nvcc PATH]                               show the toolkits, and try a kernel
  cuspill --version
  cuspill-tidy [clang-tidy's own arguments]                  clang-tidy with cuspill's checks

Examples:
  cuspill check kernel.cu -- -O3 --use_fast_math
  cuspill check -p build --arch sm_90,sm_120
  cuspill check -p build --against origin/main

Options:
)";
  for (const Option &option : options)
    text += formatted("  {0,-30} {1}\n", (option.name + " " + option.value).str(), option.help);
  text += formatted("\nFormats: {0}\n\nChecks:\n", llvm::join(formatNames(), ", "));
  for (const Rule &rule : rules())
    text += formatted("  {0,-30} {1}{2}\n", rule.name, rule.summary,
                      rule.level == Level::Error ? " (error)" : "");
  return text + R"(
Exit status: 0, nothing at or above --fail-on; 1, something is; 2, a usage error or a file that
could not be analysed.
)";
}

} // namespace cuspill
