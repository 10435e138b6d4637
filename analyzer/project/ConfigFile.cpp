#include "project/ConfigFile.h"

#include "support/Files.h"
#include "support/Yaml.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

template <class Number> using NumberKeys = std::initializer_list<std::pair<const char *, Number *>>;

template <class Number> void readNumbers(const YAML::Node &node, NumberKeys<Number> keys) {
  if (!node)
    return;
  Strings names;
  for (const auto &key : keys)
    names.emplace_back(key.first);
  yaml::expectKeys(node, names);
  for (const auto &[name, value] : keys)
    if (node.IsMap() && node[name])
      *value = yaml::natural(node[name]);
}

template <class Number>
void readTolerances(const YAML::Node &node, Number &spill, Number &stack, Number &occupancy) {
  readNumbers<Number>(
      node, {{"spill-bytes", &spill}, {"stack-bytes", &stack}, {"occupancy", &occupancy}});
}

std::vector<Arch> readArchitectures(const YAML::Node &node) {
  std::vector<Arch> all;
  for (const YAML::Node &element : yaml::elements(node)) {
    auto archs = Arch::parseList(yaml::text(element));
    if (!archs)
      yaml::reject(element, llvm::toString(archs.takeError()));
    llvm::append_range(all, *archs);
  }
  return all;
}

Level readLevel(const YAML::Node &node) {
  const std::string name = StringRef(yaml::text(node)).lower();
  if (name == "false") // what a YAML 1.1 tool makes of "off"
    return Level::Off;
  Strings names;
  for (const Level level : {Level::Error, Level::Warning, Level::Note, Level::Off}) {
    if (name == nameOf(level))
      return level;
    names.emplace_back(nameOf(level));
  }
  yaml::reject(node, formatted("unknown level '{0}'{1}", name, suggestion(name, names)));
}

/// Later lines win, so that a pattern can be followed by its exceptions.
std::map<std::string, Level> readLevels(const YAML::Node &node, const Strings &checkNames) {
  std::map<std::string, Level> levels;
  if (!node || node.IsNull())
    return levels;
  if (!node.IsMap())
    yaml::reject(node, "expected lines such as 'cuspill-register-spill: error' under 'checks'");
  for (const auto &entry : node) {
    const std::string pattern = yaml::text(entry.first);
    const auto matches = [&](StringRef check) { return matchesWildcard(pattern, check); };
    if (llvm::none_of(checkNames, matches))
      yaml::reject(entry.first,
                   formatted("unknown check '{0}'{1}", pattern, suggestion(pattern, checkNames)));
    for (const std::string &check : llvm::make_filter_range(checkNames, matches))
      levels[check] = readLevel(entry.second);
  }
  return levels;
}

/// A single value is a command line. In a list each element is one word, or a flag and its value.
Strings readFlags(const YAML::Node &node) {
  if (node && node.IsScalar())
    return wordsOf(node.Scalar());
  Strings flags;
  for (const std::string &element : yaml::texts(node)) {
    const auto [flag, value] = StringRef(element).split(' ');
    if (flag.starts_with("-") && !flag.contains('=') && !flag.contains('/') && !value.empty())
      llvm::append_range(flags, wordsOf(element));
    else
      flags.push_back(element);
  }
  return flags;
}

KernelSettings readKernelSettings(const YAML::Node &node) {
  yaml::expectKeys(node, {"match", "block-size", "budget", "tolerances"});
  KernelSettings settings{.patterns = yaml::texts(yaml::required(node, "match"))};
  for (const YAML::Node &size : yaml::elements(node["block-size"])) {
    if (yaml::natural(size) == 0)
      yaml::reject(size, "a block has at least one thread");
    settings.blockSizes.push_back(yaml::natural(size));
  }
  Budget &budget = settings.budget;
  readNumbers<std::optional<unsigned>>(node["budget"], {{"registers", &budget.registers},
                                                        {"spill-bytes", &budget.spillBytes},
                                                        {"stack-bytes", &budget.stackBytes},
                                                        {"shared-bytes", &budget.sharedBytes},
                                                        {"occupancy", &budget.occupancy}});
  readTolerances(node["tolerances"], settings.spillTolerance, settings.stackTolerance,
                 settings.occupancyTolerance);
  return settings;
}

void readDocument(const YAML::Node &node, const Strings &checkNames, Config &config) {
  yaml::expectKeys(node,
                   {"build", "baseline", "architectures", "checks", "thresholds", "tolerances",
                    "exclude", "flags", "remove-flags", "kernels", "on-mismatch"});
  if (node.IsNull())
    return;
  for (auto [key, path] :
       {std::pair("build", &config.build), std::pair("baseline", &config.baseline)})
    if (node[key] && !node[key].IsNull())
      *path = resolvePath(yaml::text(node[key]), config.folder);
  config.architectures = readArchitectures(node["architectures"]);
  config.levels = readLevels(node["checks"], checkNames);
  Thresholds &thresholds = config.thresholds;
  readNumbers<unsigned>(node["thresholds"], {{"spill-bytes", &thresholds.spillBytes},
                                             {"local-bytes", &thresholds.localBytes},
                                             {"registers", &thresholds.registers},
                                             {"cause-percent", &thresholds.causePercent},
                                             {"cliff-registers", &thresholds.cliffRegisters},
                                             {"growth-percent", &thresholds.growthPercent},
                                             {"spill-loop-depth", &thresholds.spillLoopDepth},
                                             {"stack-bytes", &thresholds.stackBytes}});
  Tolerances &tolerances = config.tolerances;
  readTolerances(node["tolerances"], tolerances.spillBytes, tolerances.stackBytes,
                 tolerances.occupancy);
  if (const YAML::Node level = node["on-mismatch"]) {
    if (const std::string name = StringRef(yaml::text(level)).lower();
        name != "warning" && name != "error")
      yaml::reject(
          level, formatted("unknown level '{0}'{1}", name, suggestion(name, {"warning", "error"})));
    tolerances.mismatch = readLevel(level) != Level::Error;
  }
  config.exclude = yaml::texts(node["exclude"]);
  config.flags = readFlags(node["flags"]);
  config.removeFlags = readFlags(node["remove-flags"]);
  for (const YAML::Node &element : yaml::elements(node["kernels"]))
    config.kernels.push_back(readKernelSettings(element));
}

} // namespace

Expected<Config> readConfig(const std::string &path, const Strings &checkNames,
                            const std::string &folder) {
  Config config{.folder = folder.empty() ? parentOf(path) : folder};
  if (Error error =
          yaml::read(path, [&](const YAML::Node &node) { readDocument(node, checkNames, config); }))
    return error;
  return config;
}

} // namespace cuspill
