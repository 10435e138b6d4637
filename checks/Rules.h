// The table of checks. Each rule is one file beside it, and RunChecks.h applies them all.
#pragma once

#include "model/Diff.h"
#include "model/Finding.h"
#include "model/Policy.h"

namespace cuspill {

/// A rule reads one kernel's facts. It runs no compiler and prints nothing.
using RuleFunction = Findings(const Kernel &kernel, const Policy &policy);

struct Rule {
  /// What its findings depend on, which decides whether a baseline has them too.
  enum class Subject : uint8_t {
    /// The kernel's resources. A finding is known unless they got worse.
    Resources,
    /// Also its launches and launch bounds, which must be unchanged too.
    Launches,
    /// Also the compilers' warnings, or whether its stack is bounded.
    Warnings,
    Stack,
    /// A hard limit. Its findings never count as known from the baseline.
    Gate,
  };

  StringRef name;
  Level level;
  StringRef summary;
  RuleFunction *check;
  Subject subject = Subject::Resources;
  /// If set, the rule also reports on how the kernel differs from the baseline.
  Findings (*checkDiff)(const Kernel &kernel, const Diff &diff) = nullptr;
};

llvm::ArrayRef<Rule> rules();
Strings ruleNames();
/// The check's position in the table, or the table's size if there is no such check.
size_t positionOfRule(StringRef name);

/// The check that compares with a baseline and with budgets.
constexpr StringRef regressionCheck = "cuspill-regression";

RuleFunction checkRegisterSpill, checkLocalArray, checkUnrolledLoop, checkNoinlineCall,
    checkPreciseMath, checkWideIndex, checkParameterCopy, checkOccupancyCliff, checkLaunchFailure,
    checkLaunchBounds, checkArchRegression, checkToolkitRegression, checkCompilerWarning,
    checkStackSize, checkBudget;
Findings checkRegression(const Kernel &kernel, const Diff &diff);

} // namespace cuspill
