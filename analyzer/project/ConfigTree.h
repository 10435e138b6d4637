#pragma once

#include "engine/Context.h"
#include "model/Report.h"
#include "project/ConfigFile.h"

#include <set>

namespace cuspill {

/// What all steps of a run share: the root, the configurations, and what there is to tell the user.
class Project {
public:
  /// The repository that holds the inputs, else their configuration's folder, else the current
  /// folder if it holds them, else the folder that they share. Takes absolute paths.
  static std::string rootFor(const Strings &inputs);

  explicit Project(std::string root) : sources(root), rootFolder(std::move(root)) {}

  const std::string &root() const { return rootFolder; }
  std::string relative(StringRef path) const;
  std::string absolute(StringRef path) const;

  /// Of the nearest .cuspill.yaml above the file. Null if that is damaged, which is then a problem.
  const Config *configFor(StringRef file);

  /// Whether the configuration of a compiled source excludes the path.
  bool excludes(StringRef source, StringRef path);

  void addProblem(StringRef file, Problem::Step step, std::string message, bool fatal = true);
  void addNotice(const std::string &notice);

  /// Applied to each configuration as it is read.
  ThresholdChanges thresholds;
  Sources sources;
  std::set<Problem> problems;
  Strings notices;

private:
  std::string rootFolder;
  /// By the folder of the file that asked.
  std::map<std::string, std::optional<Config>> configs;
};

} // namespace cuspill
