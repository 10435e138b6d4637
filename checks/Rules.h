#pragma once

#include "model/Finding.h"
#include "model/Policy.h"

namespace cuspill {

using Findings = std::vector<Finding>;

/// A rule reads one kernel's facts. It runs no compiler and prints nothing.
using RuleFunction = Findings(const Kernel &kernel, const Policy &policy);

struct Rule {
  StringRef name;
  Level level;
  StringRef summary;
  RuleFunction *check;
};

llvm::ArrayRef<Rule> rules();
Strings ruleNames();

/// The check that compares with a baseline and with budgets.
constexpr StringRef regressionCheck = "cuspill-regression";

RuleFunction checkRegisterSpill, checkLocalArray, checkUnrolledLoop, checkNoinlineCall,
    checkPreciseMath, checkWideIndex, checkParameterCopy, checkOccupancyCliff, checkLaunchFailure,
    checkLaunchBounds, checkArchRegression, checkToolkitRegression, checkRegression;

} // namespace cuspill
