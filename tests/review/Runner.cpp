#include "tests/review/Runner.h"

#include <llvm/ADT/StringExtras.h>
#include <yaml-cpp/yaml.h>

namespace cuspill::test {
namespace {

class Runner {
public:
  Runner(const Sandbox &sandbox, const Values &inputs, StringRef baseBranch, StringRef failing)
      : sandbox(sandbox), failing(failing) {
    context = {{"runner.temp", sandbox.temporaryFolder()},
               {"github.sha", "0"},
               {"github.base_ref", baseBranch.str()},
               {"format('origin/{0}', github.base_ref)", "origin/" + baseBranch.str()}};
    for (const auto &input : action["inputs"])
      context["inputs." + input.first.Scalar()] = expanded(input.second["default"].Scalar());
    for (const auto &[name, value] : inputs)
      context.at("inputs." + name) = value;
  }

  ActionRun run() {
    sandbox.write(file("summary"), "");
    for (const YAML::Node &step : action["runs"]["steps"]) {
      if (result.status != 0 || (step["if"] && evaluated(step["if"].Scalar()).empty()))
        continue;
      if (step["uses"])
        runHosted(step);
      else
        runShell(step);
    }
    result.summary = sandbox.read(file("summary"));
    for (const auto &output : action["outputs"])
      result.outputs[output.first.Scalar()] = expanded(output.second["value"].Scalar());
    return result;
  }

private:
  std::string file(StringRef name) const { return joinPath(sandbox.temporaryFolder(), name); }

  /// Knows names, 'text', == and &&. False is the empty text.
  std::string evaluated(StringRef expression) const {
    expression = expression.trim();
    if (const auto [left, right] = expression.split("&&"); !right.empty())
      return evaluated(left).empty() ? "" : evaluated(right);
    if (const auto [left, right] = expression.split("=="); !right.empty())
      return evaluated(left) == evaluated(right) ? "true" : "";
    if (expression.starts_with('\''))
      return expression.trim('\'').str();
    if (expression.starts_with("steps.") && !context.contains(expression.str()))
      return "";
    return context.at(expression.str());
  }

  std::string expanded(StringRef text) const {
    if (!text.contains("${{"))
      return text.str();
    const auto [before, rest] = text.split("${{");
    const auto [expression, after] = rest.split("}}");
    return before.str() + evaluated(expression) + expanded(after);
  }

  Values expanded(const YAML::Node &map) const {
    Values values;
    for (const auto &entry : map)
      values[entry.first.Scalar()] = expanded(entry.second.Scalar());
    return values;
  }

  void runHosted(const YAML::Node &step) {
    const std::string name = StringRef(step["uses"].Scalar()).split('@').first.str();
    result.hosted[name] = expanded(step["with"]);
    if (step["id"])
      context[formatted("steps.{0}.outcome", step["id"].Scalar())] =
          name == failing ? "failure" : "success";
    if (name == failing && !step["continue-on-error"].as<bool>(false))
      result.status = 1;
  }

  void runShell(const YAML::Node &step) {
    sandbox.write(file("output"), "");
    Values variables = expanded(step["env"]);
    variables.insert({{"GITHUB_ACTION_PATH", sourcePath(".")},
                      {"GITHUB_OUTPUT", file("output")},
                      {"GITHUB_STEP_SUMMARY", file("summary")},
                      {"RUNNER_TEMP", sandbox.temporaryFolder()}});
    const ProcessOutput output = runIn(
        sandbox,
        {"bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", expanded(step["run"].Scalar())},
        variables);
    result.status = output.status;
    result.log += output.out + output.err;
    const std::string outputs = sandbox.read(file("output"));
    for (const StringRef line : linesOf(outputs))
      context[formatted("steps.{0}.outputs.{1}", step["id"].Scalar(), line.split('=').first)] =
          line.split('=').second;
  }

  const Sandbox &sandbox;
  StringRef failing;
  const YAML::Node action = YAML::LoadFile(sourcePath("action.yml"));
  Values context;
  ActionRun result;
};

} // namespace

ActionRun runAction(const Sandbox &sandbox, const Values &inputs, StringRef baseBranch,
                    StringRef failing) {
  return Runner(sandbox, inputs, baseBranch, failing).run();
}

} // namespace cuspill::test
