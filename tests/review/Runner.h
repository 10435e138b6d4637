// Runs the GitHub Action's steps locally for tests. Start at runAction().
#pragma once

#include "tests/review/Samples.h"

namespace cuspill::test {

using Values = std::map<std::string, std::string>;

struct ActionRun {
  /// Of the first step that failed, else zero.
  int status = 0;
  std::string log;
  std::string summary;
  Values outputs;
  /// The inputs of each hosted action that was reached, by its name without the version.
  std::map<std::string, Values> hosted;
};

/// Runs the shell steps of action.yml in the sandbox as GitHub's runner would. It throws on an
/// expression that it does not know. `baseBranch` is empty for a push. `failing` names a hosted
/// action that fails.
ActionRun runAction(const Sandbox &sandbox, const Values &inputs, StringRef baseBranch = "",
                    StringRef failing = "");

} // namespace cuspill::test
