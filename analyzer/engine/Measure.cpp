#include "engine/Measure.h"

#include "binary/DeviceObject.h"
#include "compile/Compile.h"
#include "compile/Reassemble.h"
#include "engine/DescribeCode.h"
#include "engine/ReadSass.h"
#include "gpu/RegisterCap.h"

namespace cuspill {

Expected<MeasuredKernels> measureJob(const Job &job, const Cache &cache) {
  auto code = compile(job, cache);
  return code ? measureCode(job, *code) : code.takeError();
}

Expected<MeasuredKernels> measureCode(const Job &job, const DeviceCode &code) {
  auto object = readObject(code);
  if (!object)
    return object.takeError();
  MeasuredKernels measured;
  for (MeasuredKernel &kernel : kernelsOf(*object))
    measured[KernelName::ofSymbol(kernel.symbol).signature] = {
        .target = job.target,
        .measured = std::move(kernel.measurement),
        .bounds = kernel.bounds,
        .cap = registerCap(architectureOf(job.target.arch), kernel.bounds,
                           job.command.options.maxRegisters, job.command.options.ptxas)};
  return measured;
}

void findSpillsInLoops(const Context &context, const Job &job, DeviceCode code,
                       TargetFacts &facts) {
  if (facts.verdict() == nullptr || facts.spillBytes() == 0)
    return;
  const JobTraces traces =
      traceJob(context, job, std::move(code), {facts.measured->symbol}, /*mayRun=*/true);
  if (!traces.kernels.empty())
    facts.measured->sass = describeCode(traces.kernels.begin()->second, OutlineIndex({}, {}), {},
                                        facts, {job.command.options.fastMath});
}

Expected<std::map<std::string, ResourceUsage>>
measureUnderCap(const Job &job, const std::set<std::string> &signatures, unsigned cap,
                const Cache &cache) {
  auto code = compile(job, cache);
  auto log = code ? readPtxasLog(code->log) : Expected<PtxasLog>(code.takeError());
  if (!log)
    return log.takeError();
  Strings symbols;
  for (const LoggedKernel &kernel : log->kernels)
    if (signatures.contains(KernelName::ofSymbol(kernel.symbol).signature))
      symbols.push_back(kernel.symbol);
  std::map<std::string, ResourceUsage> usages;
  if (symbols.empty())
    return usages;

  auto bySymbol = usagesUnderCap(job, *code, symbols, cap, cache);
  if (!bySymbol)
    return bySymbol.takeError();
  for (const auto &[symbol, usage] : *bySymbol)
    usages[KernelName::ofSymbol(symbol).signature] = usage;
  return usages;
}

Expected<std::map<std::string, ResourceUsage>> usagesUnderCap(const Job &job,
                                                              const DeviceCode &code,
                                                              const Strings &symbols, unsigned cap,
                                                              const Cache &cache) {
  auto capped = underCap(job, code, symbols, cap, cache);
  auto log = capped ? readPtxasLog(capped->log) : Expected<PtxasLog>(capped.takeError());
  if (!log)
    return log.takeError();
  std::map<std::string, ResourceUsage> usages;
  for (const LoggedKernel &kernel : log->kernels) {
    ResourceUsage usage = kernel.figures;
    for (const FunctionProperties &callee : kernel.followers) {
      usage.spillStoreBytes += callee.spillStoreBytes;
      usage.spillLoadBytes += callee.spillLoadBytes;
    }
    if (llvm::is_contained(symbols, kernel.symbol))
      usages[kernel.symbol] = usage;
  }
  return usages;
}

Expected<Strings> filesReadBy(const Job &job, const Cache &cache) {
  auto dependencies = dependenciesOf(job, cache);
  if (!dependencies)
    return dependencies.takeError();
  return std::move(dependencies->read);
}

} // namespace cuspill
