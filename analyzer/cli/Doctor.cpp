#include "cli/Commands.h"

#include "commands/Check.h"
#include "project/Toolchain.h"
#include "report/Table.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

namespace cuspill {
namespace {

constexpr const char *trialKernel = R"(#include <cmath>
__global__ void trial(float *v) { v[threadIdx.x] = sqrtf(v[threadIdx.x]); }
)";

/// Adds a row for each side's result; false if either has none.
bool tryKernel(RunOptions options, const Toolchain &toolchain, std::vector<Strings> &rows) {
  auto scratch = ScratchFolder::create();
  Error error =
      scratch ? writeAtomically(scratch->file("trial.cu"), trialKernel) : scratch.takeError();
  if (error) {
    rows.push_back({"FAILED", llvm::toString(std::move(error))});
    return false;
  }
  options.paths = {scratch->file("trial.cu")};
  options.flags = options.flags.value_or(Strings());
  options.nvccs = {toolchain.nvcc};
  options.cacheFolder.clear();
  if (options.archs.empty())
    options.archs = {Arch{80}};
  const Report report = check(options);
  for (const Kernel &kernel : report.kernels)
    for (const TargetFacts &facts : kernel.targets) {
      if (facts.measured)
        rows.push_back({"measurement", formatted("works: {0} registers on {1}",
                                                 facts.measured->registers, facts.target.label())});
      if (facts.estimate)
        rows.push_back({"estimate",
                        formatted("works: an estimated {0} registers", facts.estimate->registers)});
    }
  for (const Problem &problem : report.problems)
    rows.push_back({"FAILED", "a trial kernel " + problem.message});
  return report.problems.empty() && !report.kernels.empty();
}

Expected<Toolchain> probe(const std::string &nvcc, const RunOptions &options) {
  const ExtraFlags flags{options.flags.value_or(Strings()), currentFolder()};
  auto command = parseCommand({.folder = currentFolder(), .arguments = {"nvcc"}}, flags);
  if (!command)
    return command.takeError();
  auto chosen = withToolkit(*command, nvcc);
  if (!chosen)
    return chosen.takeError();
  return probeToolchain(*chosen);
}

bool examine(const std::string &nvcc, const RunOptions &options) {
  std::vector<Strings> rows;
  bool works = false;
  if (auto toolchain = probe(nvcc, options)) {
    rows = {
        {"version", "CUDA " + toolchain->version},
        {"ptxas", toolchain->ptxas},
        {"host compiler", formatted("{0}, {1}", toolchain->hostCompiler, toolchain->hostVersion)},
        {"architectures", llvm::join(namesOf(toolchain->archs), " ")}};
    works = tryKernel(options, *toolchain, rows);
  } else {
    rows = {{"FAILED", llvm::toString(toolchain.takeError())}};
  }
  printTable(rows, "ll", llvm::outs());
  return works;
}

} // namespace

ExitStatus runDoctor(const RunOptions &options) {
  llvm::outs() << "cuspill " CUSPILL_VERSION "\n";
  printTable({{"Clang", LLVM_VERSION_STRING ", headers in " + options.installation.clangResources},
              {"cache", options.cacheFolder.empty() ? "off" : options.cacheFolder}},
             "ll", llvm::outs());
  const Strings nvccs = options.nvccs.empty() ? installedNvccs() : options.nvccs;
  if (nvccs.empty()) {
    llvm::errs() << "cuspill: error: " << llvm::toString(defaultNvcc().takeError()) << "\n";
    return Trouble;
  }
  // A broken toolkit that cuspill would not use is worth seeing, but is no failure.
  bool healthy = true;
  for (const std::string &nvcc : nvccs) {
    const bool isDefault = options.nvccs.empty() && nvcc == nvccs.front();
    llvm::outs() << "\nToolkit " << printable(nvcc) << (isDefault ? " (the default)" : "") << "\n";
    if (!examine(nvcc, options) && (isDefault || !options.nvccs.empty()))
      healthy = false;
  }
  return healthy ? Clean : Trouble;
}

} // namespace cuspill
