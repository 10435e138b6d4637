#include "bench/Collect.h"

#include "engine/Measure.h"
#include "support/Log.h"
#include "support/Parallel.h"

namespace cuspill::bench {
namespace {

Sample sampleOf(const Analysed &project, const Kernel &kernel, const TargetFacts &facts) {
  Sample sample{.project = project.name,
                .definition = definitionOf(kernel),
                .instance = digest({kernel.id.name}).substr(0, 4),
                .registers = facts.measured->registers,
                .spillBytes = facts.spillBytes(),
                .features = {facts.estimate->features}};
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

std::vector<Sample> underLowerCap(const Job &job, unsigned cap, Batch batch, const Cache &cache) {
  const auto signatures = llvm::make_first_range(batch);
  const auto capped =
      valueOrLog(measureUnderCap(job, {signatures.begin(), signatures.end()}, cap, cache),
                 "no capped samples of " + describe(job));
  std::vector<Sample> samples;
  if (!capped)
    return samples;
  for (const auto &[signature, usage] : *capped) {
    Sample sample = batch[signature];
    sample.capped = true;
    sample.registers = usage.registers;
    sample.spillBytes = usage.spillBytes(/*abiSaveBytes=*/0);
    sample.features[Feature::Cap] = cap;
    sample.features[Feature::BoundThreads] = sample.features[Feature::BoundBlocks] = 0;
    if (sample.registers <= cap)
      samples.push_back(std::move(sample));
  }
  return samples;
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
  std::map<std::tuple<size_t, Target, unsigned>, Batch> batches;
  std::map<std::string, unsigned> instances;
  for (const Kernel &kernel : project.kernels)
    if (const unsigned earlier = instances[definitionOf(kernel)]++; earlier < mostInstances)
      for (const auto [at, facts] : llvm::enumerate(kernel.targets))
        if (const unsigned cap =
                lowerCap(facts.measured->registers, at + earlier + kernel.location.line);
            cap != 0 && !facts.measured->abiCalls)
          batches[{&project.plan.unitOf(kernel.id) - project.plan.units.data(), facts.target, cap}]
                 [kernel.id.signature] = sampleOf(project, kernel, facts);
  const std::vector<std::pair<std::tuple<size_t, Target, unsigned>, Batch>> work(batches.begin(),
                                                                                 batches.end());
  std::vector<std::vector<Sample>> results(work.size());
  forEachInParallel(work.size(), context.settings.jobs, [&](size_t at) {
    const auto &[unit, target, cap] = work[at].first;
    results[at] = underLowerCap(*project.plan.units[unit].jobFor(target), cap, work[at].second,
                                context.cache);
  });
  for (const std::vector<Sample> &result : results)
    llvm::append_range(samples.all, result);
}

} // namespace cuspill::bench
