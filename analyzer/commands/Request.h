// What a front end asks the commands for, and where it wants the answer.
#pragma once

#include "engine/Context.h"
#include "engine/Depth.h"
#include "model/Bisection.h"
#include "project/Selection.h"
#include "report/Formats.h"

namespace cuspill {

struct CheckRequest {
  Selection selection;
  Depth depth;
  /// Also report the findings that the baseline has.
  bool showKnown = false;
  /// If set, changes are searched for.
  std::optional<SearchGoal> suggest;
  /// A wildcard for the kernels to explain or to search changes for. Empty stands for all.
  std::string kernel;
  /// As SearchRequest::required.
  bool searchIsRequired = false;
  /// Whether each finding's fix is tried as a suggestion is, and dropped if it fails.
  bool confirmsFixes = false;
};

struct Output {
  const Format *format = formats().begin();
  /// Empty stands for standard output.
  std::string file;
};

struct OutputOptions {
  /// From --format and -o.
  Output main;
  /// From --report.
  std::vector<Output> reports;
  /// Off stands for never.
  Level failOn = Level::Error;
  /// If unset, colours are used on a terminal.
  std::optional<bool> colour;
};

/// A command line's operands and options, without the settings.
struct Invocation {
  CheckRequest request;
  OutputOptions output;
  /// The numbers of the suggestions to apply. An empty list stands for the safe ones.
  std::optional<std::vector<unsigned>> apply;
  /// A command for the shell, with which the suggestions are timed. Empty if they are not.
  std::string timeCommand;
  BisectRange bisect;
  /// For `explain`: everything, instead of what fits a screen.
  bool explainAll = false;
};

/// The settings of that installation with no option given.
Settings defaultSettings(const std::string &executable);

} // namespace cuspill
