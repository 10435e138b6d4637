#include "engine/AssembledEstimate.h"

#include "binary/DeviceObject.h"
#include "compile/Assembly.h"
#include "compile/CompileCache.h"
#include "gpu/RegisterCap.h"
#include "support/Archive.h"
#include "support/Log.h"
#include "worker/PtxService.h"

#include <cmath>
#include <deque>

namespace cuspill {
namespace {

/// The figures of a job's kernels by the key of their IR, in the cache.
class FigureStore {
public:
  FigureStore(const Context &context, const Job &job, EstimateDetail detail)
      : cache(context.cache),
        key(digest({"assembled estimates",
                    estimateKeyOf(job, detail, context.settings.installation), compileKeyOf(job)})),
        entries(unpack<std::vector<Entry>>(cache.get(key).value_or(""))
                    .value_or(std::vector<Entry>())) {
    for (const Entry &entry : entries)
      byKernel[entry.kernel] = entry.figures;
  }

  const AssembledFigures *find(const std::string &kernel) const {
    const auto found = byKernel.find(kernel);
    return found == byKernel.end() ? nullptr : &found->second;
  }

  void add(const std::string &kernel, const AssembledFigures &figures) {
    byKernel[kernel] = figures;
    entries.push_back({kernel, figures});
  }

  /// Keeps today's kernels, and the latest of the others, which an undo will ask for.
  void save(const Strings &current) {
    constexpr size_t spare = 64;
    const std::set<StringRef> wanted(current.begin(), current.end());
    std::ranges::stable_partition(
        entries, [&](const Entry &entry) { return !wanted.contains(entry.kernel); });
    cache.put(key, pack(llvm::ArrayRef(entries).take_back(2 * current.size() + spare).vec()));
  }

private:
  struct Entry {
    std::string kernel;
    AssembledFigures figures;
    friend auto fields(Entry &v) { return std::tie(v.kernel, v.figures); }
  };

  const Cache &cache;
  std::string key;
  /// The oldest first.
  std::vector<Entry> entries;
  std::map<std::string, AssembledFigures> byKernel;
};

AssembledFigures figuresOf(MeasuredKernel kernel, const Job &job) {
  const CodeOptions &options = job.command.options;
  const TargetFacts facts{.measured = std::move(kernel.measurement),
                          .cap = registerCap(architectureOf(job.target.arch), kernel.bounds,
                                             options.maxRegisters, options.ptxas)};
  AssembledFigures figures{facts.measured->registers, facts.measured->stackBytes,
                           facts.spillBytes(), facts.cap.registers};
  for (const FrameSlot &slot : facts.measured->frame)
    figures.variableBytes += slot.kind == FrameSlot::Kind::Variable ? slot.bytes : 0;
  return figures;
}

/// By symbol. A kernel that was rejected has an entry with no registers.
using FiguresBySymbol = std::map<std::string, AssembledFigures>;

Error assembleTogether(const Context &context, const Job &job, const std::string &bitcode,
                       const Strings &kernels, unsigned isa, FiguresBySymbol &found) {
  auto emitted = requestPtx(job, bitcode, kernels, isa, context.settings.installation);
  if (!emitted)
    return emitted.takeError();
  for (const auto &[kernel, missing] : emitted->incomplete)
    found[kernel] = {.reason = missing + " is not defined here"};
  if (emitted->ptx.empty())
    return Error::success();
  auto log = assembleEstimate(job, emitted->ptx, context.cache);
  if (!log)
    return log.takeError();
  auto object =
      readObject({.target = job.target, .ptx = std::move(emitted->ptx), .log = std::move(*log)});
  if (!object)
    return object.takeError();
  for (const MeasuredKernel &kernel : kernelsOf(*object))
    found[kernel.symbol] = figuresOf(kernel, job);
  return Error::success();
}

/// One bad kernel fails its whole batch, so a batch that fails is tried again in halves.
FiguresBySymbol assembleAll(const Context &context, const Job &job, const std::string &bitcode,
                            const Strings &kernels) {
  constexpr unsigned mostFailures = 16;
  const PhaseTimer timer(
      formatted("assembling {0} of {1}", counted(kernels.size(), "estimate"), describe(job)));
  FiguresBySymbol found;
  const auto isa = valueOrLog(newestPtxIsa(job.toolchain), "cannot assemble estimates");
  const auto deadline = std::chrono::steady_clock::now() + job.timeLimit;
  unsigned failures = 0;
  for (std::deque<llvm::ArrayRef<std::string>> batches{kernels}; isa && !batches.empty();
       batches.pop_front()) {
    const llvm::ArrayRef<std::string> batch = batches.front();
    Error error = assembleTogether(context, job, bitcode, batch.vec(), *isa, found);
    if (!error)
      continue;
    const std::string reason = llvm::toString(std::move(error));
    vlog("cannot assemble {0} together: {1}", counted(batch.size(), "kernel"), reason);
    // That says nothing about the kernels, so the next run tries them again.
    if (interrupted() || std::chrono::steady_clock::now() >= deadline)
      break;
    if (batch.size() > 1 && ++failures <= mostFailures)
      batches.insert(batches.end(),
                     {batch.take_front(batch.size() / 2), batch.drop_front(batch.size() / 2)});
    else
      for (const std::string &kernel : batch)
        found[kernel] = {.reason = reason};
  }
  return found;
}

} // namespace

Estimate withAssembledFigures(Estimate model, const AssembledFigures &figures) {
  // The range holds nvcc's count for 85% of the kernels on which the pipeline was tuned.
  const auto margin = [&](double share) {
    return std::max<unsigned>(std::lround(share * figures.registers), 2);
  };
  Estimate estimate = std::move(model);
  estimate.method = EstimateMethod::Assembled;
  estimate.registers = estimate.low = estimate.high = figures.registers;
  if (estimate.budget.registers == 0) { // Under setmaxnreg, the count is that of the launch.
    estimate.low -= std::min(margin(0.13), figures.registers - 1);
    estimate.high =
        std::max(std::min(figures.registers + margin(0.17), figures.cap), figures.registers);
  }
  estimate.stackBytes = figures.stackBytes;
  estimate.spillBytes = figures.spillBytes;
  estimate.spill = figures.spillBytes > 0;
  // ptxas may turn run-time indices into selects, and so remove the variables from the frame.
  for (LocalVariable &variable : estimate.locals)
    if (variable.reason == MemoryReason::RunTimeIndex && variable.parameter == 0 &&
        variable.bytes > figures.variableBytes)
      variable.reason = MemoryReason::None;
    else if (variable.reason == MemoryReason::None && !variable.indexedAt.empty() &&
             variable.bytes <= figures.variableBytes)
      variable.reason = MemoryReason::RunTimeIndex;
  return estimate;
}

Expected<AssembledFile> estimateAssembled(const Context &context, const Job &job,
                                          EstimateOptions options, llvm::ArrayRef<Buffer> buffers) {
  FigureStore store(context, job, options.detail);
  const auto isMissing = [&](const std::string &key) { return store.find(key) == nullptr; };
  options.needsCode = isMissing;
  auto file = estimateJob(job, options, buffers, context.cache, context.workers);
  if (!file)
    return file.takeError();

  const OptimisedCode code = std::exchange(file->code, {});
  const std::set<StringRef> coded(code.kernels.begin(), code.kernels.end());
  Strings wanted;
  for (const auto [kernel, key] : llvm::zip(file->kernels, file->keys))
    if (options.pace != Pace::Immediate && isMissing(key) && coded.contains(kernel.symbol))
      wanted.push_back(kernel.symbol);
  const FiguresBySymbol fresh =
      wanted.empty() ? FiguresBySymbol() : assembleAll(context, job, code.bitcode, wanted);

  AssembledFile result;
  for (auto [kernel, key] : llvm::zip(file->kernels, file->keys)) {
    if (const auto found = fresh.find(kernel.symbol); found != fresh.end())
      store.add(key, found->second);
    const AssembledFigures *figures = store.find(key);
    if (figures != nullptr && figures->registers != 0) {
      kernel.estimate = withAssembledFigures(std::move(kernel.estimate), *figures);
    } else if (figures == nullptr && options.isHasty()) {
      result.unfinished = true;
    } else {
      vlog("{0} keeps the model's figures: {1}", kernel.symbol,
           figures ? figures->reason : "its assembly did not finish");
      result.rejected.push_back(kernel.symbol);
    }
  }
  if (!fresh.empty())
    store.save(file->keys);
  result.file = std::move(*file);
  return result;
}

Expected<std::pair<std::string, std::vector<EstimatedKernel>>>
estimatedPtxOf(const Context &context, const Job &job) {
  auto file = estimateJob(job, {.needsCode = [](const std::string &) { return true; }}, {},
                          context.cache, context.workers);
  auto isa = file ? newestPtxIsa(job.toolchain) : Expected<unsigned>(file.takeError());
  if (!isa)
    return isa.takeError();
  auto emitted =
      requestPtx(job, file->code.bitcode, file->code.kernels, *isa, context.settings.installation);
  if (!emitted)
    return emitted.takeError();
  return std::pair(std::move(emitted->ptx), std::move(file->kernels));
}

} // namespace cuspill
