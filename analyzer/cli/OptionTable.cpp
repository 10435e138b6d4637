#include "cli/OptionTable.h"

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
  return setFormat(arguments.output.reports.emplace_back(Output{.file = file.str()}), format);
}

Error setShard(Arguments &arguments, StringRef value) {
  ShardChoice &shard = arguments.selection().shard.emplace();
  const auto [index, count] = value.split('/');
  if (!llvm::to_integer(index, shard.index, 10) || !llvm::to_integer(count, shard.count, 10) ||
      shard.index == 0 || shard.index > shard.count)
    return failure("expected I/N with I from 1 to N, as in 2/4, not '{0}'", value);
  return Error::success();
}

Error setApplied(Arguments &arguments, StringRef numbers) {
  std::vector<unsigned> &chosen = arguments.apply.emplace();
  for (const StringRef number : llvm::split(numbers, ','))
    if (!numbers.empty())
      if (Error error = setCount(chosen.emplace_back(), number))
        return error;
  llvm::sort(chosen);
  chosen.erase(llvm::unique(chosen), chosen.end());
  return Error::success();
}

Error setBaseline(Arguments &arguments, BaselineChoice::Kind kind, StringRef name) {
  return set(arguments.selection().baseline, BaselineChoice{kind, name.str()});
}

/// An explicitly named baseline is kept, whatever the order of the options.
Error ignoreConfiguredBaseline(Arguments &arguments) {
  if (arguments.selection().baseline.mayBeConfigured())
    arguments.selection().baseline = {};
  return Error::success();
}

SearchGoal &goalOf(Arguments &arguments) {
  return arguments.request.suggest ? *arguments.request.suggest
                                   : arguments.request.suggest.emplace();
}

constexpr CommandName commands[] = {
    {"check", Command::Check, "[PATH...]", "analyse sources, headers, folders or compiled files"},
    {"baseline", Command::Baseline, "[PATH...] -o FILE", "record today's figures"},
    {"explain", Command::Explain, "PATH [--kernel NAME]",
     "show what holds a kernel's registers and stack"},
    {"suggest", Command::Suggest, "PATH [--kernel NAME]", "find changes that ptxas confirms"},
    {"bisect", Command::Bisect, "[PATH...] --good REV --kernel NAME",
     "find the commit that made a kernel worse"},
    {"diff", Command::Diff, "OLD NEW", "compare two builds, baselines or JSON results"},
    {"merge", Command::Merge, "RESULT.json...", "join the results of a run's shards"},
    {"hook", Command::Hook, "[FILE...]", "check what is staged, against HEAD"},
    {"launch", Command::Launch, "NVCC ARGUMENTS...",
     "run a build's compile, and record its figures"},
    {"lsp", Command::Lsp, "", "serve an editor"},
    {"compdb", Command::Compdb, "[-o FILE]", "write commands that clangd can read"},
    {"init", Command::Init, "[FOLDER]", "find the build, and write a .cuspill.yaml"},
    {"doctor", Command::Doctor, "", "show the toolkits, and try a kernel"},
    {"completion", Command::Completion, "bash|zsh|fish", "print a shell's completion script"},
    {"help", Command::Help, "[COMMAND]", "show this, or one command's options"},
    {"--version", Command::Version, "", "show the version"}};

constexpr Command comparing[] = {Command::Check, Command::Hook};
constexpr Command reporting[] = {Command::Check, Command::Hook, Command::Merge, Command::Diff};
constexpr Command showingKnown[] = {Command::Check, Command::Hook, Command::Diff};
constexpr Command readingBinaries[] = {Command::Check, Command::Baseline, Command::Explain};
constexpr Command formatting[] = {Command::Check,   Command::Hook,    Command::Merge,
                                  Command::Explain, Command::Suggest, Command::Bisect,
                                  Command::Diff};
constexpr Command estimating[] = {Command::Check, Command::Hook, Command::Lsp, Command::Explain};
constexpr Command writing[] = {Command::Check,   Command::Hook,    Command::Merge,
                               Command::Explain, Command::Suggest, Command::Baseline,
                               Command::Compdb,  Command::Bisect,  Command::Diff};
constexpr Command choosing[] = {Command::Explain, Command::Suggest, Command::Bisect};
constexpr Command bisecting[] = {Command::Bisect};
constexpr Command searching[] = {Command::Check, Command::Suggest, Command::Lsp};
constexpr Command checking[] = {Command::Check};
constexpr Command explaining[] = {Command::Explain};
constexpr Command suggesting[] = {Command::Suggest};
constexpr Command serving[] = {Command::Lsp};

constexpr Option options[] = {
    {"-p", "BUILD_DIR", "take the compile commands from this build",
     [](Arguments &a, StringRef v) { return set(a.selection().database.path, v); }},
    {"--binaries", "DIR", "read all device code under this folder, JIT caches too",
     [](Arguments &a, StringRef v) {
       a.selection().binaryFolders.push_back(v.str());
       return Error(Error::success());
     },
     readingBinaries},
    {"--arch", "sm_90,sm_120", "check these architectures instead of the build's",
     [](Arguments &a, StringRef v) { return addArchs(a.overrides().archs, v); }},
    {"--nvcc", "PATH", "use this toolkit; give it twice to compare two",
     [](Arguments &a, StringRef v) {
       a.overrides().nvccs.push_back(v.str());
       return Error(Error::success());
     }},
    {"--jit", "ARCH,...", "also assemble the build's PTX for these GPUs, as a driver would",
     [](Arguments &a, StringRef v) { return addArchs(a.overrides().jit, v); }},
    {"--estimate-only", "", "run no nvcc compile; every finding is an estimate",
     [](Arguments &a, StringRef) { return set(a.request.depth.measuring, Measuring::None); },
     estimating},
    {"--estimate-method", "assembled|model",
     "how to estimate what is not measured (default: assembled)",
     [](Arguments &a, StringRef v) {
       return choose(a.request.depth.estimating, v,
                     {{"assembled", Estimating::Assembled}, {"model", Estimating::Model}});
     },
     estimating},
    {"--measure-only", "", "run no Clang; causes and launches are missing",
     [](Arguments &a, StringRef) { return set(a.request.depth.estimating, Estimating::None); }},
    {"--baseline", "FILE", "report what is worse than in this baseline",
     [](Arguments &a, StringRef v) { return setBaseline(a, BaselineChoice::Kind::File, v); },
     comparing},
    {"--against", "REV", "report what is worse than in this git revision",
     [](Arguments &a, StringRef v) { return setBaseline(a, BaselineChoice::Kind::Revision, v); },
     comparing},
    {"--no-baseline", "", "do not use the configuration's baseline",
     [](Arguments &a, StringRef) { return ignoreConfiguredBaseline(a); }, comparing},
    {"--show-known", "", "also show the findings that the baseline already has",
     [](Arguments &a, StringRef) { return set(a.request.showKnown, true); }, showingKnown},
    {"--format", "FORMAT", "the report's format (default: text)",
     [](Arguments &a, StringRef v) { return setFormat(a.output.main, v); }, formatting},
    {"--report", "FORMAT=FILE", "also write the report in this format to this file", addReport,
     reporting},
    {"-o", "FILE", "write the report, baseline or database to this file",
     [](Arguments &a, StringRef v) { return set(a.output.main.file, v); }, writing},
    {"--fail-on", "error|warning|never", "exit with 1 at this level or above (default: error)",
     [](Arguments &a, StringRef v) {
       return choose(a.output.failOn, v,
                     {{"error", Level::Error}, {"warning", Level::Warning}, {"never", Level::Off}});
     },
     reporting},
    {"--kernel", "NAME", "only the kernels of this name; * matches anything",
     [](Arguments &a, StringRef v) { return set(a.request.kernel, v); }, choosing},
    {"--all", "", "show everything, instead of what fits a screen",
     [](Arguments &a, StringRef) { return set(a.explainAll, true); }, explaining},
    {"--sass", "", "also show the machine code, with its spills and loops",
     [](Arguments &a, StringRef) { return set(a.request.depth.listsSass, true); }, explaining},
    {"--good", "REV", "a commit at which the kernel was still good",
     [](Arguments &a, StringRef v) { return set(a.bisect.good, v); }, bisecting},
    {"--bad", "REV", "a later commit at which it is worse (default: HEAD)",
     [](Arguments &a, StringRef v) { return set(a.bisect.bad, v); }, bisecting},
    {"--figure", "spill|stack|registers|occupancy",
     "the figure to follow (default: the one that is worse)",
     [](Arguments &a, StringRef v) {
       return choose<std::optional<Figure>>(a.bisect.figure, v,
                                            {{"spill", Figure::Spill},
                                             {"stack", Figure::Stack},
                                             {"registers", Figure::Registers},
                                             {"occupancy", Figure::Occupancy}});
     },
     bisecting},
    {"--suggest", "", "also search for confirmed changes, as 'suggest' does",
     [](Arguments &a, StringRef) {
       goalOf(a);
       return set(a.request.confirmsFixes, true);
     },
     checking},
    {"--max-registers", "N", "search for a way down to N registers with no spill",
     [](Arguments &a, StringRef v) { return setCount(goalOf(a).maxRegisters, v); }, suggesting},
    {"--budget", "N", "try at most N compiles for each kernel (default: 48)",
     [](Arguments &a, StringRef v) { return setCount(goalOf(a).budget, v); }, searching},
    {"--apply", "[N,...]", "make those suggestions, or the best that are safe and no trade",
     setApplied, suggesting},
    {"--sweep", "", "instead of searching, measure each launch bound or register cap",
     [](Arguments &a, StringRef) {
       return set(goalOf(a).sweeping, SearchGoal::Sweeping::Tabulate);
     },
     suggesting},
    {"--time", "COMMAND", "time each suggestion on the GPU; the command builds and runs",
     [](Arguments &a, StringRef v) { return set(a.timeCommand, v); }, suggesting},
    {"--shard", "I/N", "check only this part of the files, for 'merge'", setShard, checking},
    {"--launcher", "COMMAND", "put this before each compile (default: $CUSPILL_LAUNCHER)",
     [](Arguments &a, StringRef v) { return set(a.settings.compilerWrapper, wordsOf(v)); }},
    {"--color", "auto|always|never", "colour the text (default: on a terminal)",
     [](Arguments &a, StringRef v) {
       return choose<std::optional<bool>>(
           a.output.colour, v, {{"auto", std::nullopt}, {"always", true}, {"never", false}});
     }},
    {"-j", "N", "run N compiles at once (default: one a core)",
     [](Arguments &a, StringRef v) { return setCount(a.settings.jobs, v); }},
    {"--timeout", "SECONDS", "stop a compile after this long (default: 1800)",
     [](Arguments &a, StringRef v) { return setCount(a.settings.timeLimit, v); }},
    {"--memory-limit", "GIB", "the most memory for one compile (default: 16)",
     [](Arguments &a, StringRef v) { return setCount(a.memoryGiB, v); }},
    {"--cache-dir", "DIR", "keep the cache here (default: ~/.cache/cuspill)",
     [](Arguments &a, StringRef v) { return set(a.settings.cacheFolder, resolvePath(v)); }},
    {"--no-cache", "", "neither read nor write the cache",
     [](Arguments &a, StringRef) { return set(a.settings.cacheFolder, ""); }},
    {"--verbose", "", "log commands, cache misses and times on standard error",
     [](Arguments &a, StringRef) { return set(a.verbose, true); }},
    {"--stdio", "", "for 'lsp', which always speaks on its standard streams",
     [](Arguments &, StringRef) { return Error(Error::success()); }, serving},
};

} // namespace

llvm::ArrayRef<CommandName> commandNames() { return commands; }
llvm::ArrayRef<Option> commandOptions() { return options; }

Strings formatNames() {
  Strings names;
  for (const Format &format : formats())
    names.push_back(format.name.str());
  return names;
}

} // namespace cuspill
