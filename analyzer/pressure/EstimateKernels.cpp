#include "pressure/EstimateKernels.h"

#include "gpu/RegisterCap.h"
#include "pressure/Attribution.h"
#include "pressure/FeatureExtractor.h"
#include "pressure/KernelKeys.h"
#include "pressure/Locals.h"
#include "pressure/Pipeline.h"
#include "pressure/Profiler.h"
#include "pressure/RegisterModel.h"
#include "support/Log.h"

#include <llvm/ADT/StringMap.h>

namespace cuspill {
namespace {

/// The peak of the branch that has the fewest registers to spare. Null if there is no setmaxnreg.
const PressurePoint *tightestBranch(const FunctionPressure &pressure) {
  const auto tightest = std::ranges::max_element(pressure.branches, {}, [](const auto &branch) {
    return static_cast<int>(branch.second.registers - branch.first);
  });
  return tightest == pressure.branches.end() ? nullptr : &tightest->second;
}

Estimate estimateKernel(llvm::Function &function, const LaunchBounds &bounds,
                        const PressureOptions &options, PressureAnalysis &pressure,
                        SourceIndex &source) {
  Frame frame = frameOf(function, source, options.math);
  Features features = extractFeatures(function, pressure, options.math);
  features[Feature::Architecture] = options.arch.number;
  features[Feature::Cap] =
      registerCap(architectureOf(options.arch), bounds, options.maxRegisters, options.ptxas)
          .registers;
  features[Feature::BoundThreads] = bounds.maxThreads;
  features[Feature::BoundBlocks] = bounds.minBlocks;
  features[Feature::FrameBytes] = frame.bytes;
  features[Feature::Selected] = frame.selectedWords;
  Estimate estimate = predict(features);
  const FunctionPressure &full = pressure.of(function, RematPolicy::Full);
  // ptxas ignores setmaxnreg unless the attributes fix the register count at entry.
  const PressurePoint *branch =
      bounds.minBlocks != 0 || bounds.maxRegisters != 0 ? tightestBranch(full) : nullptr;
  if (branch != nullptr) {
    const llvm::DILocation *call = branch->budget.setAt->getDebugLoc().get();
    while (call != nullptr && call->getInlinedAt() != nullptr)
      call = call->getInlinedAt();
    estimate = underBudget(std::move(estimate), branch->registers,
                           {branch->budget.registers, source.locate(call)});
  }
  estimate.locals = std::move(frame.locals);
  attributePeak(branch ? *branch : full.peak, source, options.detailed, estimate);
  if (options.detailed)
    addProfile(function, pressure, source, options.math, estimate.profile);
  return estimate;
}

/// Each kernel's key and lines, with an empty estimate.
std::vector<KnownKernel> keysOf(const llvm::Module &module, llvm::ArrayRef<EstimatedKernel> kernels,
                                SourceIndex &source) {
  KernelKeys keys(source);
  std::vector<KnownKernel> results;
  for (const EstimatedKernel &kernel : kernels) {
    results.push_back(keys.of(*module.getFunction(kernel.symbol)));
    results.back().key +=
        formatted("{0} {1}", kernel.bounds.spelling(), kernel.bounds.maxRegisters);
  }
  return results;
}

} // namespace

Expected<std::vector<KnownKernel>> estimateKernels(llvm::Module &module,
                                                   llvm::ArrayRef<EstimatedKernel> kernels,
                                                   llvm::ArrayRef<KnownKernel> known,
                                                   const PathContext &paths,
                                                   const PressureOptions &options) {
  SourceIndex source(module, paths);
  std::vector<KnownKernel> results = keysOf(module, kernels, source);

  llvm::StringMap<const KnownKernel *> knownByKey;
  for (const KnownKernel &kernel : known)
    knownByKey[kernel.key] = &kernel;
  std::vector<size_t> changed;
  for (auto [at, result] : llvm::enumerate(results)) {
    const KnownKernel *before = knownByKey.lookup(result.key);
    if (auto estimate = before ? remapLines(*before, result.lines) : std::nullopt) {
      result.estimate = std::move(*estimate);
      module.getFunction(kernels[at].symbol)->deleteBody();
    } else {
      changed.push_back(at);
    }
  }
  vlog("reused the estimates of {0} of {1}", kernels.size() - changed.size(),
       counted(kernels.size(), "kernel"));
  if (changed.empty())
    return results;

  if (Error error = optimise(module, options.libdevice))
    return error;
  const PhaseTimer timer("analysing " + counted(changed.size(), "kernel"));
  PressureAnalysis pressure(architectureOf(options.arch), options.math);
  for (const size_t at : changed)
    results[at].estimate = estimateKernel(*module.getFunction(kernels[at].symbol),
                                          kernels[at].bounds, options, pressure, source);
  return results;
}

} // namespace cuspill
