#include "pressure/EstimateKernels.h"

#include "gpu/RegisterCap.h"
#include "pressure/Attribution.h"
#include "pressure/KernelKeys.h"
#include "pressure/Locals.h"
#include "pressure/Pipeline.h"
#include "pressure/Profiler.h"
#include "pressure/RegisterModel.h"
#include "support/Log.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>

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
  const FunctionPressure &full = pressure.of(function, RematPolicy::Full);
  const FunctionPressure &eager = pressure.of(function, RematPolicy::None);
  const ModelInputs inputs{
      .scarce = full.peak.registers,
      .scarceRescheduled = full.rescheduled,
      .plentiful = eager.peak.registers,
      .plentifulRescheduled = eager.rescheduled,
      .cap = registerCap(architectureOf(options.arch), bounds, options.maxRegisters, options.ptxas)
                 .registers,
      .frameBytes = frame.bytes,
      .selectedWords = frame.selectedWords,
      .callsExternal = frame.callsExternal};
  Estimate estimate = predict(inputs);
  // ptxas ignores setmaxnreg unless the attributes fix the register count at entry.
  const PressurePoint *branch =
      bounds.minBlocks != 0 || bounds.maxRegisters != 0 ? tightestBranch(full) : nullptr;
  if (branch != nullptr) {
    const llvm::DILocation *call = branch->budget.setAt->getDebugLoc().get();
    while (call != nullptr && call->getInlinedAt() != nullptr)
      call = call->getInlinedAt();
    estimate = predictUnderBudget(inputs, branch->registers,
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

/// Clang leaves out of the IR what it does not know of nvcc's attributes and options.
void addAttributes(llvm::Function &kernel, const LaunchBounds &bounds,
                   const PressureOptions &options) {
  if (bounds.maxRegisters != 0)
    kernel.addFnAttr("nvvm.maxnreg", std::to_string(bounds.maxRegisters));
  if (bounds.maxThreads != 0)
    kernel.addFnAttr("nvvm.maxntid", std::to_string(bounds.maxThreads));
  for (llvm::Argument &parameter : kernel.args())
    if (options.restrictsPointers && parameter.getType()->isPointerTy() &&
        !parameter.hasByValAttr())
      parameter.addAttr(llvm::Attribute::NoAlias);
}

std::string bitcodeOf(llvm::Module &module) {
  llvm::StripDebugInfo(module);
  std::string bitcode;
  llvm::raw_string_ostream out(bitcode);
  llvm::WriteBitcodeToFile(module, out);
  return bitcode;
}

} // namespace

Expected<ModuleEstimate> estimateKernels(llvm::Module &module,
                                         llvm::ArrayRef<EstimatedKernel> kernels,
                                         llvm::ArrayRef<KnownKernel> known,
                                         const PathContext &paths, const PressureOptions &options) {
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
      addAttributes(*module.getFunction(kernels[at].symbol), kernels[at].bounds, options);
      changed.push_back(at);
    }
  }
  vlog("reused the estimates of {0} of {1}", kernels.size() - changed.size(),
       counted(kernels.size(), "kernel"));
  if (changed.empty())
    return ModuleEstimate{std::move(results)};

  if (Error error = optimise(module, options.libdevice, options.math))
    return error;
  const PhaseTimer timer("analysing " + counted(changed.size(), "kernel"));
  PressureAnalysis pressure(architectureOf(options.arch), options.math);
  for (const size_t at : changed)
    results[at].estimate = estimateKernel(*module.getFunction(kernels[at].symbol),
                                          kernels[at].bounds, options, pressure, source);
  OptimisedCode code;
  if (options.keepsCode) {
    code.bitcode = bitcodeOf(module);
    for (const size_t at : changed)
      code.kernels.push_back(kernels[at].symbol);
  }
  return ModuleEstimate{std::move(results), std::move(code)};
}

} // namespace cuspill
