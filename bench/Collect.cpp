#include "bench/Collect.h"

#include "binary/DeviceObject.h"
#include "compile/Compile.h"
#include "engine/AssembledEstimate.h"
#include "engine/Measure.h"
#include "engine/PairKernels.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <llvm/ADT/MapVector.h>

namespace cuspill::bench {
namespace {

Sample sampleOf(const Analysed &project, const Kernel &kernel, const TargetFacts &facts) {
  Sample sample{.project = project.name,
                .definition = definitionOf(kernel),
                .instance = digest({kernel.id.name}).substr(0, 4),
                .registers = facts.measured->registers,
                .spillBytes = facts.spillBytes(),
                .arch = facts.target.arch.number,
                .estimate = *facts.estimate};
  std::set<Location> expected;
  std::set<Location> found;
  for (const LocalVariable &variable : facts.estimate->locals)
    if (!variable.name.empty() && !variable.location.library)
      expected.insert(variable.location);
  for (const LocalVariable &variable : facts.inMemory)
    if (!variable.location.library)
      found.insert(variable.location);
  sample.inMemory =
      llvm::count_if(found, [&](const Location &place) { return expected.contains(place); });
  sample.refuted = expected.size() - sample.inMemory;
  sample.missed = found.size() - sample.inMemory;
  return sample;
}

/// Picks one of the next three lower caps that launch bounds commonly give, rotating with `turn`.
/// Returns zero if there is none.
unsigned lowerCap(unsigned registers, size_t turn) {
  std::vector<unsigned> caps{168, 128, 96, 80, 64, 48, 40, 32};
  llvm::erase_if(caps, [&](unsigned cap) { return cap >= registers; });
  return caps.empty() ? 0 : caps[turn % std::min<size_t>(caps.size(), 3)];
}

using Batch = std::map<std::string, Sample>; // by signature

/// LLVM's PTX for a job, and the symbol in it of each kernel that nvcc has, by signature.
struct EstimatedCode {
  DeviceCode code;
  std::map<std::string, std::string> symbols;
};

Expected<EstimatedCode> estimatedCodeOf(const Job &job, const Context &context) {
  auto built = compile(job, context.cache);
  auto object = built ? readObject(*built) : Expected<DeviceObject>(built.takeError());
  if (!object)
    return object.takeError();
  auto estimated = estimatedPtxOf(context, job);
  if (!estimated)
    return estimated.takeError();
  auto &[ptx, kernels] = *estimated;
  EstimatedCode result;
  const std::vector<MeasuredKernel> measured = kernelsOf(*object);
  for (const auto [kernel, partner] : llvm::zip(measured, pairKernels(measured, kernels)))
    if (partner && StringRef(ptx).contains(".entry " + kernels[*partner].symbol + "("))
      result.symbols[KernelName::ofSymbol(kernel.symbol).signature] = kernels[*partner].symbol;
  result.code = {.target = job.target, .ptx = std::move(ptx)};
  return result;
}

/// Both compilers' PTX is assembled under the cap, without the kernels' own bounds.
Error addUnderCap(const Job &job, const EstimatedCode &ours, unsigned cap, const Batch &batch,
                  const Cache &cache, std::vector<Sample> &samples) {
  std::set<std::string> signatures;
  Strings symbols;
  for (const auto &[signature, symbol] : ours.symbols)
    if (batch.contains(signature)) {
      signatures.insert(signature);
      symbols.push_back(symbol);
    }
  if (symbols.empty())
    return Error::success();
  auto measured = measureUnderCap(job, signatures, cap, cache);
  if (!measured)
    return measured.takeError();
  auto estimated = usagesUnderCap(job, ours.code, symbols, cap, cache);
  if (!estimated)
    return estimated.takeError();
  for (const auto &[signature, usage] : *measured) {
    const ResourceUsage &assembled = estimated->at(ours.symbols.at(signature));
    Sample sample = batch.at(signature);
    sample.capped = true;
    sample.registers = usage.registers;
    sample.spillBytes = usage.spillBytes(/*abiSaveBytes=*/0);
    sample.estimate =
        withAssembledFigures({}, {.registers = assembled.registers,
                                  .spillBytes = assembled.spillBytes(/*abiSaveBytes=*/0),
                                  .cap = cap});
    if (sample.registers <= cap)
      samples.push_back(std::move(sample));
  }
  return Error::success();
}

} // namespace

void addSamples(const Analysed &project, Samples &samples) {
  samples.files[project.name].first += project.files.first;
  samples.files[project.name].second += project.files.second;
  for (const Kernel &kernel : project.kernels)
    for (const TargetFacts &facts : kernel.targets)
      samples.all.push_back(sampleOf(project, kernel, facts));
}

void addCappedSamples(const Analysed &project, const Context &context, Samples &samples) {
  constexpr unsigned mostInstances = 3;
  llvm::MapVector<const Job *, std::map<unsigned, Batch>> batches;
  std::map<std::string, unsigned> instances;
  for (const Kernel &kernel : project.kernels)
    if (const unsigned earlier = instances[definitionOf(kernel)]++; earlier < mostInstances)
      for (const auto [at, facts] : llvm::enumerate(kernel.targets))
        if (const unsigned cap =
                lowerCap(facts.measured->registers, at + earlier + kernel.location.line);
            cap != 0 && !facts.measured->abiCalls &&
            facts.estimate->method == EstimateMethod::Assembled)
          batches[&project.jobOf(kernel, facts.target)][cap][kernel.id.signature] =
              sampleOf(project, kernel, facts);
  const auto work = batches.takeVector();
  std::vector<std::vector<Sample>> results(work.size());
  forEachInParallel(work.size(), context.settings.jobs, [&](size_t at) {
    const auto &[job, byCap] = work[at];
    const std::string failed = "no capped samples of " + describe(*job);
    if (const auto ours = valueOrLog(estimatedCodeOf(*job, context), failed))
      for (const auto &[cap, batch] : byCap)
        logIfError(addUnderCap(*job, *ours, cap, batch, context.cache, results[at]), failed);
  });
  for (const std::vector<Sample> &result : results)
    llvm::append_range(samples.all, result);
}

} // namespace cuspill::bench
