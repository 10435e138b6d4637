// Builders of the values that the pure stages take, so that their tests need no compiler.
#pragma once

#include "model/Config.h"
#include "model/Results.h"

namespace cuspill::test {

/// The line of k.cu on which kernelWith() puts its kernel.
constexpr unsigned kernelLine = 2;

/// A place in k.cu.
Location atLine(unsigned line, unsigned column = 0);
Target sm(unsigned number, StringRef toolkit = "13.0.88");

/// These two give a target that has no launch bounds, and facts from one side only.
TargetFacts measuredAs(const ResourceUsage &usage, const Target &target = sm(90));
TargetFacts estimatedAs(const Estimate &estimate, const Target &target = sm(90));

/// Also sets the register cap that follows from the bounds.
TargetFacts withBounds(TargetFacts facts, const LaunchBounds &bounds);
TargetFacts withFrameSlot(TargetFacts facts, const FrameSlot &slot);
TargetFacts withVariableInMemory(TargetFacts facts, const LocalVariable &variable);
/// Adds an estimate whose demand equals the measured registers. The heaviest cause comes first.
TargetFacts withCauses(TargetFacts facts, std::vector<Cause> causes);
/// Marks that many of the measured spill stores as registers that a callee saves for the call ABI.
TargetFacts withAbiSaves(TargetFacts facts, int bytes);

/// The kernel `k(float*)` of k.cu.
Kernel kernelWith(std::vector<TargetFacts> targets, std::vector<KernelLaunch> launches = {});
/// The source of each kernel counts as analysed. Its text is empty, so that no file is read.
Results resultsOf(std::vector<Kernel> kernels);
/// Applies the configuration to k.cu.
Configs configsOf(const Config &config);

} // namespace cuspill::test
