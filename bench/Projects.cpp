#include "bench/Projects.h"

#include "engine/Analysis.h"

#include <llvm/ADT/MapVector.h>

namespace cuspill::bench {
namespace {

std::vector<Kernel> thinned(std::vector<Kernel> kernels, size_t most) {
  std::map<std::string, std::map<std::string, Kernel>> definitions;
  for (Kernel &kernel : kernels)
    definitions[definitionOf(kernel)].emplace(kernel.id.signature, kernel);
  kernels.clear();
  for (auto &instances : llvm::make_second_range(definitions))
    for (auto [at, kernel] : llvm::enumerate(llvm::make_second_range(instances)))
      if (at * most % instances.size() < most)
        kernels.push_back(std::move(kernel));
  return kernels;
}

} // namespace

Selection selectionFor(const std::string &path, Selection selection) {
  if (!isFolder(path) || exists(joinPath(path, databaseName))) {
    selection.database.path = resolvePath(path);
  } else {
    selection.paths = {resolvePath(path)};
    selection.overrides.flags = selection.overrides.flags.value_or(Strings());
  }
  return selection;
}

std::string definitionOf(const Kernel &kernel) {
  const std::string &file = kernel.location.file;
  return formatted("{0}/{1}:{2}", fileNameOf(parentOf(file)), fileNameOf(file),
                   kernel.familyName());
}

Expected<Analysed> analyseProject(const Context &context, StringRef operand,
                                  const CheckRequest &request, size_t mostInstances) {
  const std::string path = (operand.contains('=') ? operand.split('=').second : operand).str();
  Analysed result{operand.contains('=') ? operand.split('=').first.str()
                                        : fileNameOf(resolvePath(path))};
  result.plan = select(context, selectionFor(path, request.selection));
  Results analysis = analyze(context, result.plan, request.depth);
  const std::set<Problem> &problems = analysis.remarks.problems;
  if (analysis.kernels.empty() || interrupted())
    return failure("{0} gives no kernel{1}", path,
                   problems.empty() ? "" : ": " + problems.begin()->message);
  std::set<std::string> estimated = analysis.analysedSources;
  for (const Problem &problem : problems) {
    llvm::errs() << printable(formatted("{0}: {1}\n", problem.file, problem.message));
    estimated.erase(problem.file);
  }
  result.files = {analysis.analysedSources.size(), estimated.size()};
  for (Kernel &kernel : analysis.kernels)
    llvm::erase_if(kernel.targets, [](const TargetFacts &facts) {
      return !facts.estimate || !facts.measured || facts.measured->stage != Stage::Final;
    });
  llvm::erase_if(analysis.kernels, [](const Kernel &kernel) { return kernel.targets.empty(); });
  result.kernels = thinned(std::move(analysis.kernels), mostInstances);
  return result;
}

} // namespace cuspill::bench
