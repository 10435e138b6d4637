#include "commands/ChosenKernels.h"

#include "commands/Check.h"
#include "commands/Output.h"
#include "engine/RunTimeCode.h"
#include "model/KernelPattern.h"
#include "support/Files.h"

namespace cuspill {

Expected<Report> checkChosenKernels(const Context &context, CheckRequest request) {
  request.selection.baseline = {};
  Report report = check(context, request);
  warnIfUncached(context, report);

  const StringRef pattern = request.kernel;
  std::set<std::string> names;
  for (const Kernel &kernel : report.kernels)
    names.insert(pattern.contains('<') ? kernel.id.shortLabel() : kernel.familyName());
  // A label that has what tells its kernel from the others means only that kernel.
  const auto isMeant = [&](const Kernel &kernel) {
    return kernel.id.uniqueLabel() == pattern &&
           (!kernel.id.place.empty() || pattern.contains("..."));
  };
  const bool exact = llvm::any_of(report.kernels, isMeant);
  llvm::erase_if(report.kernels, [&](const Kernel &kernel) {
    return exact ? !isMeant(kernel) : !pattern.empty() && !matchesKernel(pattern, kernel);
  });
  if (!report.kernels.empty() || statusOf(report, Level::Off) == Trouble || pendingSignal() != 0)
    return report;
  // The report's note says why OptiX programs have no figures.
  if (names.empty() && llvm::any_of(request.selection.paths, [](const std::string &path) {
        return !isFolder(path) && namesOptixProgram(readIfPresent(path).value_or(""));
      }))
    return report;
  if (names.empty())
    return failure("there is no kernel in it; a template needs a source that instantiates it");
  return failure("no kernel is called '{0}'{1}", pattern,
                 suggestion(pattern, Strings(names.begin(), names.end())));
}

} // namespace cuspill
