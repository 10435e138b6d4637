#include "tests/unit/Facts.h"

#include "gpu/RegisterCap.h"

namespace cuspill::test {

Location atLine(unsigned line, unsigned column) {
  return {.file = "k.cu", .line = line, .column = column};
}

Target sm(unsigned number, StringRef toolkit) {
  return {.arch = {number}, .ptx = {number}, .toolkit = toolkit.str()};
}

TargetFacts measuredAs(const ResourceUsage &usage, const Target &target) {
  Measurement measurement{usage};
  measurement.instructions = 100;
  return withBounds({.target = target, .measured = measurement}, {});
}

TargetFacts estimatedAs(const Estimate &estimate, const Target &target) {
  return withBounds({.target = target, .estimate = estimate}, {});
}

TargetFacts withBounds(TargetFacts facts, const LaunchBounds &bounds) {
  facts.bounds = bounds;
  facts.cap = registerCap(architectureOf(facts.target.arch), bounds, /*maxRRegCount=*/0);
  return facts;
}

TargetFacts withFrameSlot(TargetFacts facts, const FrameSlot &slot) {
  facts.measured->frame.push_back(slot);
  return facts;
}

TargetFacts withVariableInMemory(TargetFacts facts, const LocalVariable &variable) {
  facts.inMemory.push_back(variable);
  return facts;
}

TargetFacts withCauses(TargetFacts facts, std::vector<Cause> causes) {
  const unsigned registers = facts.measured->registers;
  facts.estimate = {.registers = registers, .demand = registers, .causes = std::move(causes)};
  return facts;
}

TargetFacts withAbiSaves(TargetFacts facts, int bytes) {
  facts.measured->abiCalls = true;
  facts.measured->calleeSpills.push_back({.name = "callee", .storeBytes = bytes});
  return facts;
}

Kernel kernelWith(std::vector<TargetFacts> targets, std::vector<KernelLaunch> launches) {
  return {.id = {.source = "k.cu", .name = "k", .signature = "k(float*)"},
          .location = atLine(kernelLine),
          .launches = std::move(launches),
          .targets = std::move(targets)};
}

Results resultsOf(std::vector<Kernel> kernels) {
  Results results{.kernels = std::move(kernels)};
  for (const Kernel &kernel : results.kernels) {
    results.analysedSources.insert(kernel.id.source);
    results.sources.replace(kernel.id.source, "");
  }
  return results;
}

Configs configsOf(const Config &config) {
  Configs configs;
  configs.set("k.cu", std::make_shared<const Config>(config));
  return configs;
}

} // namespace cuspill::test
