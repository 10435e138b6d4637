#include "cli/Help.h"

#include "checks/Rules.h"
#include "cli/OptionTable.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

constexpr std::pair<Command, StringRef> examples[] = {
    {Command::Check, "cuspill check kernel.cu -- -O3 --use_fast_math"},
    {Command::Check, "cuspill check -p build --arch sm_90,sm_120"},
    {Command::Check, "cuspill check -p build --against origin/main"},
    {Command::Baseline, "cuspill baseline -p build -o kernels.yaml"},
    {Command::Explain, "cuspill explain kernel.cu --kernel 'gemm<128,*>'"},
    {Command::Suggest, "cuspill suggest kernel.cu --max-registers 64"},
    {Command::Merge, "cuspill merge shard-*.json --format sarif"},
    {Command::Launch, "cmake -B build '-DCMAKE_CUDA_COMPILER_LAUNCHER=cuspill;launch'"}};

/// The values that an option accepts, separated by spaces; empty if it accepts any value.
std::string choicesOf(const Option &option) {
  if (option.name == "--format")
    return llvm::join(formatNames(), " ");
  return option.value.contains('|') ? replaceAll(option.value, "|", " ") : "";
}

std::string bashScript() {
  std::string values;
  for (const Option &option : commandOptions())
    if (const std::string choices = choicesOf(option); !choices.empty())
      values += formatted("  *:{0}) words='{1}' ;;\n", option.name, choices);
  std::string commands;
  std::string options;
  for (const CommandName &command : commandNames()) {
    commands += formatted("{0} ", command.name);
    options += formatted("  {0}:*) [[ $word != -* ]] || words='", command.name);
    for (const Option &option : commandOptions())
      options += option.isOf(command.command) ? option.name.str() + " " : "";
    options += "--help' ;;\n";
  }
  return R"(_cuspill() {
  local word=${COMP_WORDS[COMP_CWORD]} words=''
  case ${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]} in
  completion:completion) words='bash zsh fish' ;;
)" + values +
         options + "  esac\n  ((COMP_CWORD > 1)) || words='" + commands + R"(--help'
  # shellcheck disable=SC2207 # zsh has no mapfile
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _cuspill cuspill
)";
}

std::string fishScript() {
  const auto quoted = [](StringRef text) { return "'" + replaceAll(text, "'", "\\'") + "'"; };
  std::string script;
  for (const CommandName &command : commandNames()) {
    script += formatted("complete -c cuspill -f -n __fish_use_subcommand -a {0} -d {1}\n",
                        quoted(command.name), quoted(command.help));
    for (const Option &option : commandOptions()) {
      const std::string choices = choicesOf(option);
      if (option.isOf(command.command) && !command.name.starts_with("-"))
        script += formatted(
            "complete -c cuspill -n '__fish_seen_subcommand_from {0}' {1} {2}{3}{4} -d {5}\n",
            command.name, option.name.starts_with("--") ? "-l" : "-s", option.name.ltrim('-'),
            option.needsValue() ? " -r" : "", choices.empty() ? "" : " -f -a " + quoted(choices),
            quoted(option.help));
    }
  }
  return script;
}

} // namespace

std::string helpText(StringRef commandName) {
  const CommandName *one = findNamed(commandNames(), commandName);
  const bool all = one == nullptr;
  const auto row = [](const llvm::Twine &left, const llvm::Twine &right) {
    return formatted("  {0,-30} {1}\n", left.str(), right.str());
  };
  std::string text =
      all ? "cuspill finds register spills and lost occupancy in CUDA kernels, without a GPU.\n\n"
          : "";
  text += "Usage: cuspill COMMAND [OPTIONS] [-- COMPILER FLAGS...]\n";
  for (const CommandName &command : all ? commandNames() : *one)
    text += row(command.name + " " + command.operands, command.help);
  text += all ? "\ncuspill-tidy takes clang-tidy's arguments, and runs it with cuspill's checks.\n"
              : "";
  llvm::ListSeparator heading("", "\nExamples:\n");
  for (const auto &[command, example] : examples)
    if (all || command == one->command)
      text += formatted("{0}  {1}\n", StringRef(heading), example);
  text += "\nOptions:\n";
  for (const Option &option : commandOptions())
    if (all || option.isOf(one->command))
      text += row(option.name + " " + option.value, option.help);
  if (!all)
    return text;
  text += formatted("\nFormats: {0}\n\nChecks:\n", llvm::join(formatNames(), ", "));
  for (const Rule &rule : rules())
    text += row(rule.name, rule.summary + (rule.level == Level::Error ? " (error)" : ""));
  return text + R"(
Exit status: 0, nothing at or above --fail-on; 1, something is; 2, a usage error or a file that
could not be analysed.
)";
}

Expected<std::string> completionScript(StringRef shell) {
  if (shell == "bash")
    return bashScript();
  if (shell == "zsh")
    return "autoload -U +X bashcompinit && bashcompinit\n" + bashScript();
  if (shell == "fish")
    return fishScript();
  return failure("name the shell: cuspill completion bash, zsh or fish");
}

} // namespace cuspill
