#include "worker/Estimator.h"

#include "frontend/FrontEnd.h"
#include "pressure/EstimateKernels.h"

#include <llvm/IR/LLVMContext.h>

namespace cuspill {
namespace {

Fix fixFor(const LocalVariable &variable, const std::string &kernel, ParsedFile &parsed) {
  Fix fix = parsed.parameterFixes[{kernel, variable.parameter}];
  return fix.edits.empty() && variable.reason == MemoryReason::PassedToCall
             ? parsed.inliningFixes[variable.callee]
             : fix;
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
  auto estimates = estimateKernels(
      module, result.kernels, request.known, request.paths,
      {request.libdevice, request.arch, request.math, request.maxRegisters, request.detailed});
  if (!estimates)
    return estimates.takeError();
  result.known = std::move(*estimates);
  for (auto [kernel, known] : llvm::zip(result.kernels, result.known)) {
    kernel.estimate = known.estimate;
    kernel.estimate.profile.rewrites = std::move(parsed->rewrites[kernel.symbol]);
    for (LocalVariable &variable : kernel.estimate.locals)
      variable.fix = fixFor(variable, kernel.symbol, *parsed);
  }
  return result;
}

} // namespace cuspill
