#include "bench/Projects.h"

#include "cli/Progress.h"
#include "engine/Analysis.h"
#include "project/SelectUnits.h"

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

const Unit &Analysed::unitOf(const Kernel &kernel) const {
  return *llvm::find_if(units, [&](const Unit &unit) {
    return unit.source == kernel.source && unit.command().codeFlags == kernel.flags;
  });
}

RunOptions optionsFor(const std::string &path, RunOptions options) {
  if (!isFolder(path) || exists(joinPath(path, databaseName))) {
    options.database = resolvePath(path);
  } else {
    options.paths = {resolvePath(path)};
    options.flags = options.flags.value_or(Strings());
  }
  return options;
}

std::string definitionOf(const Kernel &kernel) {
  const std::string &file = kernel.location.file;
  return formatted("{0}/{1}:{2}", fileNameOf(parentOf(file)), fileNameOf(file),
                   unqualifiedName(kernel.id.name));
}

Expected<Analysed> analyseProject(StringRef operand, const RunOptions &given,
                                  size_t mostInstances) {
  const std::string path = (operand.contains('=') ? operand.split('=').second : operand).str();
  Analysed result{operand.contains('=') ? operand.split('=').first.str()
                                        : fileNameOf(resolvePath(path))};
  RunOptions options = optionsFor(path, given);
  Progress progress;
  options.progress = std::bind_front(&Progress::update, &progress);
  const Inputs inputs = readInputs(options);
  Project project(inputs.root);
  result.units = selectUnits(inputs, options, project);
  Analysis analysis = analyse(
      result.units, [] { return std::vector<Unit>(); }, options, Cache(options.cacheFolder),
      project);
  if (analysis.kernels.empty() || interrupted())
    return failure("{0} gives no kernel{1}", path,
                   project.problems.empty() ? "" : ": " + project.problems.begin()->message);
  std::set<std::string> estimated = analysis.analysedSources;
  for (const Problem &problem : project.problems) {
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
