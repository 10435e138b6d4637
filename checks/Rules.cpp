#include "checks/Rules.h"

namespace cuspill {
namespace {

constexpr Rule table[] = {
    {"cuspill-register-spill", Level::Warning, "a kernel or its callee spills registers",
     checkRegisterSpill},
    {"cuspill-local-array", Level::Warning,
     "a local array or struct lives in memory, or fills the registers", checkLocalArray},
    {"cuspill-unrolled-loop", Level::Warning, "unrolling keeps many values live",
     checkUnrolledLoop},
    {"cuspill-noinline-call", Level::Warning, "a call left out of line forces memory or registers",
     checkNoinlineCall},
    {"cuspill-precise-math", Level::Warning, "precise or accidentally double math takes registers",
     checkPreciseMath},
    {"cuspill-wide-index", Level::Warning, "64-bit indices and pointers take registers",
     checkWideIndex},
    {"cuspill-parameter-copy", Level::Warning,
     "a kernel parameter is copied to each thread's stack", checkParameterCopy},
    {"cuspill-compiler-warning", Level::Warning,
     "nvcc or ptxas has serialised, ignored or dropped something", checkCompilerWarning,
     Rule::Subject::Warnings},
    {"cuspill-stack-size", Level::Warning, "a stack is unbounded, or reserves much GPU memory",
     checkStackSize, Rule::Subject::Stack},
    {"cuspill-occupancy-cliff", Level::Warning, "a few registers fewer would fit more blocks",
     checkOccupancyCliff, Rule::Subject::Launches},
    {"cuspill-launch-failure", Level::Error, "a launch needs more than a block can have",
     checkLaunchFailure, Rule::Subject::Launches},
    {"cuspill-launch-bounds", Level::Warning, "ptxas ignores or cannot meet __launch_bounds__",
     checkLaunchBounds, Rule::Subject::Launches},
    {"cuspill-arch-regression", Level::Warning, "a kernel is far worse on one architecture",
     checkArchRegression},
    {"cuspill-toolkit-regression", Level::Warning, "a kernel is far worse with one toolkit",
     checkToolkitRegression},
    {regressionCheck, Level::Error, "a kernel is worse than its baseline, or over its budget",
     checkBudget, Rule::Subject::Gate, checkRegression},
};

} // namespace

llvm::ArrayRef<Rule> rules() { return table; }

size_t positionOfRule(StringRef name) {
  return std::ranges::find(table, name, &Rule::name) - std::begin(table);
}

Strings ruleNames() {
  Strings names;
  for (const Rule &rule : table)
    names.push_back(rule.name.str());
  return names;
}

} // namespace cuspill
