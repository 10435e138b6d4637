#include "estimate/Estimator.h"

#include "estimate/Attribution.h"
#include "estimate/FrontEnd.h"
#include "estimate/Locals.h"
#include "estimate/Pipeline.h"
#include "estimate/RegisterModel.h"
#include "target/RegisterCap.h"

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

Expected<FileEstimate> estimate(const EstimateRequest &request) {
  llvm::LLVMContext context;
  auto parsed = parse(request, context);
  if (!parsed)
    return parsed.takeError();
  FileEstimate result{std::move(parsed->kernels), std::move(parsed->lookups)};
  if (result.kernels.empty())
    return result;

  llvm::Module &module = *parsed->module;
  SourceIndex source(module, request.paths);
  if (Error error = optimise(module, request))
    return error;

  const Architecture &arch = architectureOf(request.arch);
  PressureAnalysis pressure(arch, request.math);
  for (EstimatedKernel &kernel : result.kernels) {
    llvm::Function &function = *module.getFunction(kernel.symbol);
    const Pressure &tight = pressure.of(function, Schedule::Tight);
    const Pressure &eager = pressure.of(function, Schedule::Eager);
    Frame frame = frameOf(function, source, request.math);
    const RegisterCap cap = registerCap(arch, kernel.bounds, request.maxRegisters);
    kernel.estimate = predict({tight.registers, eager.registers, frame.bytes}, cap.registers);
    kernel.estimate.locals = std::move(frame.locals);
    for (LocalVariable &variable : kernel.estimate.locals)
      variable.fix = fixFor(variable, kernel.symbol, *parsed);
    attribute(tight, source, kernel.estimate);
  }
  return result;
}

} // namespace cuspill
