#include "worker/Estimator.h"

#include "frontend/FrontEnd.h"
#include "pressure/EstimateKernels.h"
#include "rewrite/SourceChanges.h"
#include "support/Archive.h"
#include "support/Log.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace cuspill {

Expected<FileEstimate> estimate(EstimateRequest request,
                                llvm::function_ref<void(AdoptRequest)> pause) {
  // The timer stops for the pause, which lasts until the next request arrives.
  std::optional<PhaseTimer> parseTimer(std::in_place, "parsing " + request.source);
  const auto pauseParse = [&](AdoptInput adopt) {
    parseTimer.reset();
    pause([&](EstimateRequest next) {
      request.source = next.source;
      request.known = std::move(next.known);
      request.keepsCode = next.keepsCode;
      return adopt({std::move(next.source), std::move(next.buffers), std::move(next.skipped)});
    });
    parseTimer.emplace(formatted("parsing {0} from the pause", request.source));
  };
  SourceChanges changes;
  const auto findChanges = [&](clang::ASTContext &ast, llvm::ArrayRef<DeviceFunction> functions) {
    changes = findSourceChanges(ast, functions, request.paths, request.detailed);
  };

  // The context and the module are leaked, since freeing a large module would delay the reply.
  auto &context = *new llvm::LLVMContext;
  auto parsed = parse(request.arguments, request.impersonation, request.paths,
                      {request.source, std::move(request.buffers), std::move(request.skipped)},
                      context, {.pause = pauseParse, .inspect = findChanges});
  parseTimer.reset();
  if (!parsed)
    return parsed.takeError();
  auto known = estimateKernels(
      *parsed->module.release(), parsed->kernels, request.known, request.paths,
      {request.libdevice, request.arch, request.math, request.maxRegisters, request.detailed,
       request.ptxas, request.restrictsPointers, request.keepsCode});
  if (!known)
    return known.takeError();

  FileEstimate result{.kernels = std::move(parsed->kernels),
                      .lookups = std::move(parsed->lookups),
                      .known = std::move(known->kernels),
                      .outline = pack(std::move(parsed->outline)),
                      .errors = std::move(parsed->errors),
                      .launchesArePartial = parsed->launchesArePartial,
                      .chains = std::move(parsed->chains),
                      .partial = parsed->partial,
                      .code = std::move(known->code),
                      .readings = pack(std::move(changes.readings))};
  for (auto [kernel, estimated] : llvm::zip(result.kernels, result.known)) {
    result.keys.push_back(estimated.key);
    kernel.estimate = estimated.estimate;
    changes.attachTo(kernel);
  }
  return result;
}

} // namespace cuspill
