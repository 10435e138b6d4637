#include "worker/Estimator.h"

#include "frontend/FrontEnd.h"
#include "gpu/RegisterCap.h"
#include "pressure/Attribution.h"
#include "pressure/FeatureExtractor.h"
#include "pressure/KernelKeys.h"
#include "pressure/Locals.h"
#include "pressure/Pipeline.h"
#include "pressure/Profiler.h"
#include "pressure/RegisterModel.h"

#include <llvm/IR/LLVMContext.h>

namespace cuspill {
namespace {

Fix fixFor(const LocalVariable &variable, const std::string &kernel, ParsedFile &parsed) {
  Fix fix = parsed.parameterFixes[{kernel, variable.parameter}];
  return fix.edits.empty() && variable.reason == MemoryReason::PassedToCall
             ? parsed.inliningFixes[variable.callee]
             : fix;
}

Estimate estimateKernel(llvm::Function &function, const LaunchBounds &bounds,
                        const EstimateRequest &request, PressureAnalysis &pressure,
                        SourceIndex &source) {
  Frame frame = frameOf(function, source, request.math);
  Features features = extractFeatures(function, pressure, request.math);
  features[Feature::Architecture] = request.arch.number;
  features[Feature::Cap] =
      registerCap(architectureOf(request.arch), bounds, request.maxRegisters).registers;
  features[Feature::BoundThreads] = bounds.maxThreads;
  features[Feature::BoundBlocks] = bounds.minBlocks;
  features[Feature::FrameBytes] = frame.bytes;
  features[Feature::Selected] = frame.selectedWords;
  Estimate estimate = predict(features);
  estimate.locals = std::move(frame.locals);
  attributePeak(pressure.of(function, RematPolicy::Full).peak, source, request.detailed, estimate);
  if (request.detailed)
    addProfile(function, pressure, source, request.math, estimate.profile);
  return estimate;
}

/// Fills in the estimates that the request has, and takes those kernels out of the module. Gives
/// the positions of the others.
std::vector<size_t> reuseKnown(const EstimateRequest &request, llvm::Module &module,
                               SourceIndex &source, FileEstimate &result) {
  llvm::StringMap<const KnownKernel *> byKey;
  for (const KnownKernel &known : request.known)
    byKey[known.key] = &known;
  KernelKeys keys(source);
  for (const EstimatedKernel &kernel : result.kernels) {
    result.known.push_back(keys.of(*module.getFunction(kernel.symbol)));
    result.known.back().key +=
        formatted("{0} {1}", kernel.bounds.spelling(), kernel.bounds.maxRegisters);
  }
  std::vector<size_t> unknown;
  for (auto [at, now] : llvm::enumerate(result.known)) {
    const KnownKernel *before = byKey.lookup(now.key);
    if (auto estimate = before ? remapLines(*before, now.lines) : std::nullopt) {
      now.estimate = std::move(*estimate);
      module.getFunction(result.kernels[at].symbol)->deleteBody();
    } else {
      unknown.push_back(at);
    }
  }
  return unknown;
}

} // namespace

Expected<FileEstimate> estimate(const EstimateRequest &request, Pause pause) {
  // The process ends soon, and taking a large module apart would only delay the answer.
  auto &context = *new llvm::LLVMContext;
  auto parsed = parse(request, context, pause);
  if (!parsed)
    return parsed.takeError();
  FileEstimate result{std::move(parsed->kernels), std::move(parsed->lookups)};
  llvm::Module &module = *parsed->module.release();
  SourceIndex source(module, request.paths);

  const std::vector<size_t> unknown = reuseKnown(request, module, source, result);
  if (!unknown.empty())
    if (Error error = optimise(module, request))
      return error;
  PressureAnalysis pressure(architectureOf(request.arch), request.math);
  for (const size_t at : unknown)
    result.known[at].estimate =
        estimateKernel(*module.getFunction(result.kernels[at].symbol), result.kernels[at].bounds,
                       request, pressure, source);
  for (auto [kernel, known] : llvm::zip(result.kernels, result.known)) {
    kernel.estimate = known.estimate;
    kernel.estimate.profile.rewrites = std::move(parsed->rewrites[kernel.symbol]);
    for (LocalVariable &variable : kernel.estimate.locals)
      variable.fix = fixFor(variable, kernel.symbol, *parsed);
  }
  return result;
}

} // namespace cuspill
