#include "commands/Commands.h"

#include "commands/Check.h"
#include "project/FindNvdisasm.h"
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
bool tryKernel(const Context &context, CheckRequest request, const Toolchain &toolchain,
               std::vector<Strings> &rows) {
  auto scratch = ScratchFolder::create();
  Error error =
      scratch ? writeAtomically(scratch->file("trial.cu"), trialKernel) : scratch.takeError();
  if (error) {
    rows.push_back({"FAILED", llvm::toString(std::move(error))});
    return false;
  }
  request.selection.paths = {scratch->file("trial.cu")};
  CommandOverrides &overrides = request.selection.overrides;
  overrides.flags = overrides.flags.value_or(Strings());
  overrides.nvccs = {toolchain.nvcc};
  if (overrides.archs.empty())
    overrides.archs = {Arch{80}};
  Settings settings = context.settings;
  settings.cacheFolder.clear(); // A cache hit would prove nothing.
  settings.showProgress = false;
  const Report report = check(Context(settings), request);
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

Expected<Toolchain> probe(const Context &context, const std::string &nvcc,
                          const CommandOverrides &overrides) {
  const ExtraFlags flags{overrides.flags.value_or(Strings()), currentFolder()};
  auto command = parseCommand({.folder = currentFolder(), .arguments = {"nvcc"}}, flags);
  if (!command)
    return command.takeError();
  auto chosen = withToolkit(*command, nvcc, context.toolchains);
  if (!chosen)
    return chosen.takeError();
  return context.toolchains.probe(*chosen);
}

bool examine(const Context &context, const std::string &nvcc, const CheckRequest &request) {
  std::vector<Strings> rows;
  bool works = false;
  if (auto toolchain = probe(context, nvcc, request.selection.overrides)) {
    const Strings nvdisasm = findNvdisasm(*toolchain, context.settings.installation);
    rows = {
        {"version", "CUDA " + toolchain->version},
        {"ptxas", toolchain->ptxas},
        {"nvdisasm", nvdisasm.empty()
                         ? "none, so causes are only estimated; " + howToGetNvdisasm(*toolchain)
                         : nvdisasm.front()},
        {"host compiler", formatted("{0}, {1}", toolchain->hostCompiler, toolchain->hostVersion)},
        {"architectures", llvm::join(namesOf(toolchain->archs), " ")}};
    works = tryKernel(context, request, *toolchain, rows);
  } else {
    rows = {{"FAILED", llvm::toString(toolchain.takeError())}};
  }
  printTable(rows, "ll", llvm::outs());
  return works;
}

} // namespace

ExitStatus runDoctor(const Context &context, const Invocation &invocation) {
  const Settings &settings = context.settings;
  const Strings &named = invocation.request.selection.overrides.nvccs;
  llvm::outs() << "cuspill " CUSPILL_VERSION "\n";
  printTable({{"Clang", LLVM_VERSION_STRING ", headers in " + settings.installation.clangResources},
              {"cache", settings.cacheFolder.empty() ? "off" : settings.cacheFolder}},
             "ll", llvm::outs());
  const Strings nvccs = named.empty() ? installedNvccs() : named;
  if (nvccs.empty()) {
    llvm::errs() << "cuspill: error: " << llvm::toString(defaultNvcc().takeError()) << "\n";
    return Trouble;
  }
  // A broken toolkit that cuspill would not use is worth seeing, but is no failure.
  bool healthy = true;
  for (const std::string &nvcc : nvccs) {
    const bool isDefault = named.empty() && nvcc == nvccs.front();
    llvm::outs() << "\nToolkit " << printable(nvcc) << (isDefault ? " (the default)" : "") << "\n";
    if (!examine(context, nvcc, invocation.request) && (isDefault || !named.empty()))
      healthy = false;
  }
  return healthy ? Clean : Trouble;
}

} // namespace cuspill
