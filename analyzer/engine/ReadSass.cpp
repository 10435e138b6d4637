#include "engine/ReadSass.h"

#include "binary/Cubin.h"
#include "compile/Compile.h"
#include "compile/CompileCache.h"
#include "compile/Nvdisasm.h"
#include "compile/Reassemble.h"
#include "project/FindNvdisasm.h"
#include "support/Archive.h"
#include "support/Log.h"

namespace cuspill {
namespace {

Expected<std::map<std::string, KernelTrace>>
traceAfresh(const Job &job, DeviceCode code, const Strings &symbols, const Strings &programs) {
  const PhaseTimer timer("reading the SASS of " + describe(job));
  Cubin cubin = Cubin::read(code.cubin);
  // A kernel whose figures came from the cache was not assembled.
  if (llvm::any_of(symbols, [&](auto &symbol) { return !cubin.functions.contains(symbol); })) {
    auto assembled = assembleAgain(job, code, symbols);
    if (!assembled)
      return assembled.takeError();
    code.cubin = std::move(*assembled);
    cubin = Cubin::read(code.cubin);
  }
  // Most callees are in their kernel's section. The others have one each.
  std::vector<unsigned> indices;
  for (const auto &[symbol, function] : cubin.functions)
    if (function.index != 0 && (!function.kernel || llvm::is_contained(symbols, symbol)))
      indices.push_back(function.index);
  if (indices.empty())
    return failure("the cubin has no symbol for its kernels");
  auto listing = runNvdisasm(programs, job, cubin.forNvdisasm(), indices);
  auto sass = listing ? readSass(*listing) : listing.takeError();
  if (!sass)
    return sass.takeError();
  return traceKernels(symbols, code, *sass);
}

} // namespace

JobTraces traceJob(const Context &context, const Job &job, DeviceCode code, const Strings &symbols,
                   bool mayRun) {
  const std::string codeKey = digest({"trace", compileKeyOf(job), code.ptx});
  JobTraces traces;
  Strings missing;
  for (const std::string &symbol : symbols)
    if (auto trace = unpack<KernelTrace>(context.cache.get(digest({codeKey, symbol})).value_or("")))
      traces.kernels[symbol] = std::move(*trace);
    else
      missing.push_back(symbol);
  vlog("the cache has the SASS of {0} of the {1} wanted from {2}", traces.kernels.size(),
       counted(symbols.size(), "kernel"), describe(job));
  if (missing.empty() || !mayRun)
    return traces;

  constexpr StringRef loss =
      "so causes are only estimated, and what is spilled, and whether in a loop, is not known";
  const Strings programs = findNvdisasm(job.toolchain, context.settings.installation);
  if (programs.empty()) {
    traces.notice = formatted("there is no nvdisasm for CUDA {0}, {1}; {2}", job.target.release(),
                              loss, howToGetNvdisasm(job.toolchain));
    return traces;
  }
  auto fresh = traceAfresh(job, std::move(code), missing, programs);
  if (!fresh) {
    traces.notice = formatted("the SASS of {0} cannot be read, {1}: {2}", describe(job), loss,
                              llvm::toString(fresh.takeError()));
    return traces;
  }
  for (const auto &[symbol, trace] : *fresh)
    context.cache.put(digest({codeKey, symbol}), pack(trace));
  traces.kernels.merge(*fresh);
  return traces;
}

} // namespace cuspill
