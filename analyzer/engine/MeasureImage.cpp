#include "engine/MeasureImage.h"

#include "binary/Cubin.h"
#include "binary/CubinFigures.h"
#include "binary/DeviceObject.h"
#include "binary/SpillMarks.h"
#include "engine/CrossCheck.h"
#include "engine/MeasuredCallable.h"
#include "engine/ReadSass.h"
#include "gpu/RegisterCap.h"
#include "model/KernelPattern.h"

namespace cuspill {
namespace {

/// The binary may come from another machine, so the folders of libraries are known by their names.
PathContext pathsFor(const ImageSource &source, const std::optional<CubinLines> &lines) {
  const std::string &root = source.plan.inputs.root;
  std::set<std::string> libraries{"/usr/include"};
  for (const std::string &spelt : lines ? lines->paths() : Strings()) {
    const std::string path = resolveFolderOf(spelt, root);
    for (const StringRef marker :
         {"-linux/include/", "/cuda/include/", "/include/c++/", "/site-packages/triton/language/"})
      if (const size_t at = StringRef(path).find(marker); at != StringRef::npos)
        libraries.insert(path.substr(0, at + marker.size() - 1));
  }
  return {root, root, {libraries.begin(), libraries.end()}};
}

/// What the PTX tells of each kernel: its line, its bounds, its frame and its callable.
std::vector<MeasuredKernel> describedByPtx(const CubinFigures &cubin, const DeviceCode &code) {
  DeviceObject object{.module = readPtx(code.ptx, code.paths), .stage = cubin.stage};
  for (const CubinKernel &kernel : cubin.kernels) {
    if (!object.module.functions.contains(kernel.symbol))
      return {};
    object.log.kernels.push_back({kernel.symbol, kernel.figures});
  }
  object.spillLines = readSpillLines(code.cubin, code.paths, object.module.fileSpellings);
  return kernelsOf(object);
}

std::vector<MeasuredKernel> describedByCubin(const CubinFigures &cubin, StringRef bytes,
                                             const std::optional<CubinLines> &lines,
                                             const PathContext &paths) {
  std::map<std::string, std::vector<SpillLine>> spillLines;
  if (lines)
    spillLines = readSpillLines(bytes, paths);
  std::vector<MeasuredKernel> kernels;
  kernels.reserve(cubin.kernels.size());
  for (const CubinKernel &each : cubin.kernels) {
    MeasuredKernel &kernel = kernels.emplace_back(MeasuredKernel{.symbol = each.symbol});
    if (const auto row = lines ? lines->at(each.symbol, 0) : std::nullopt; row && row->line != 0) {
      kernel.location = paths.locate(lines->pathOf(row->file));
      kernel.location.line = row->line;
    }
    kernel.bounds.maxThreads = each.maxThreads;
    Measurement &measured = kernel.measurement;
    static_cast<ResourceUsage &>(measured) = each.figures;
    measured.stage = cubin.stage;
    measured.symbol = each.symbol;
    measured.frameUnknown = true;
    measured.dynamicShared = each.mayHaveDynamicShared;
    if (each.unboundedStack)
      measured.unbounded.push_back({UnboundedStack::Kind::Unexplained});
    if (spillLines.empty())
      continue;
    measured.spillLines = spillLines[each.symbol];
    for (const std::string &callee : each.callees)
      llvm::append_range(measured.spillLines, spillLines[callee]);
    std::ranges::stable_sort(measured.spillLines, std::greater(), &SpillLine::instructions);
  }
  return kernels;
}

Kernel kernelOf(MeasuredKernel described, const CubinKernel &recorded, const Target &target,
                const ImageSource &source) {
  auto [name, signature] = KernelName::ofSymbol(described.symbol);
  Kernel kernel{.id = {.name = std::move(name), .signature = std::move(signature)},
                .location =
                    described.location.known() ? described.location : Location{source.place}};
  if (!described.callOperators.empty())
    if (Callable callable = measuredCallable(described, "");
        callable.known() && !callable.incidental) {
      kernel.launcher = std::exchange(kernel.location, callable.location);
      kernel.origin.callable = std::move(callable);
    }
  Measurement &measured = described.measurement;
  measured.fromBinary = true;
  measured.markedSpills = recorded.markedSpills;
  measured.instructions = recorded.instructions;
  measured.code.fingerprint = recorded.fingerprint;
  if (recorded.budgets.empty()) { // ptxas may have ignored those of the PTX.
    measured.budgets.clear();
    measured.warpgroupBudgets.clear();
  } else if (measured.frameUnknown) {
    for (const unsigned registers : recorded.budgets)
      measured.budgets.push_back({registers, kernel.location});
  }
  TargetFacts &facts =
      kernel.targets.emplace_back(TargetFacts{.target = target, .bounds = described.bounds});
  facts.bounds.maxThreads = recorded.maxThreads;
  const Architecture &arch = architectureOf(target.arch);
  measured.minBlocksIgnored |= !smCanHold(arch, facts.bounds);
  facts.cap = registerCap(arch, facts.bounds, 0, {});
  // The cubin has the cap, but not the minimum of blocks or the flag that it comes from.
  if (recorded.cap < facts.cap.registers && recorded.cap >= measured.registers)
    facts.cap = {recorded.cap, RegisterCap::Origin::MaxRRegCount};
  if (measured.stage != Stage::Debug)
    facts.inMemory = confirmedVariables(measured.frame, {});
  facts.measured = std::move(measured);
  return kernel;
}

/// nvdisasm takes long over a whole library, so without lines it is run only to explain a kernel.
bool needsSass(const Kernel &kernel, bool hasLines, const Depth &depth) {
  const TargetFacts &facts = kernel.targets.front();
  if (!depth.readsSass || facts.verdict() == nullptr)
    return false;
  if (depth.explains)
    return matchesKernel(*depth.explains, kernel) &&
           (hasLines || *depth.explains != "*" || facts.spillBytes() > 0 || depth.listsSass);
  return hasLines && facts.spillBytes() > 0 &&
         !depth.unchangedCode.contains(facts.measured->code.fingerprint);
}

void addTraces(const ImageSource &source, StringRef cubin, DeviceCode code, bool hasLines,
               MeasuredImage &image) {
  const auto symbolOf = [](const ImageKernel &each) -> const std::string & {
    return each.kernel.targets.front().measured->symbol;
  };
  Strings symbols;
  for (const ImageKernel &each : image.kernels)
    if (needsSass(each.kernel, hasLines, source.depth))
      symbols.push_back(symbolOf(each));
  if (symbols.empty())
    return;
  code.cubin = cubin.str();
  Job job{
      .target = image.target, .paths = code.paths, .timeLimit = source.context.settings.timeLimit};
  job.command.file = source.place;
  job.toolchain.version = image.target.toolkit;
  // A trace is cached by its job, so the job must stand for the code.
  job.toolchain.fingerprint = digest({code.cubin, code.paths.root});
  const bool hasPtx = !code.ptx.empty();
  JobTraces traces = traceJob(source.context, job, std::move(code), symbols, /*mayRun=*/true);
  image.notice = std::move(traces.notice);
  for (ImageKernel &each : image.kernels)
    if (const auto trace = traces.kernels.find(symbolOf(each)); trace != traces.kernels.end()) {
      each.trace = std::move(trace->second);
      each.tracedToPtx = hasPtx;
    }
}

std::optional<CubinLines> linesOf(const CubinFigures &figures, StringRef cubin) {
  return figures.hasLines ? Cubin::read(cubin).sourceLines() : std::nullopt;
}

} // namespace

Expected<MeasuredImage> measureCubin(const ImageSource &source, StringRef cubin, Arch listed,
                                     PtxFinder findPtx) {
  auto figures = readCubinFigures(cubin, source.plan.records());
  if (!figures)
    return figures.takeError();
  MeasuredImage image{.target = figures->target};
  Target &target = image.target;
  if (listed.number == target.arch.number && listed.suffix != 0) {
    target.ptx = target.ptx == target.arch ? listed : target.ptx;
    target.arch = listed;
  }
  if (figures->kernels.empty())
    return image;
  const auto lines = linesOf(*figures, cubin);
  DeviceCode code{.target = target, .stage = figures->stage, .paths = pathsFor(source, lines)};
  for (std::string &ptx : lines ? findPtx(target) : Strings())
    if (code.ptx.empty() && isAssembledFrom(*figures, ptx)) {
      code.ptx = std::move(ptx);
      code.cubin = cubin.str();
    }
  std::vector<MeasuredKernel> described;
  if (!code.ptx.empty())
    described = describedByPtx(*figures, code);
  if (described.empty())
    described = describedByCubin(*figures, cubin, lines, code.paths);
  image.kernels.reserve(described.size());
  for (auto [kernel, recorded] : llvm::zip(described, figures->kernels))
    image.kernels.push_back({kernelOf(std::move(kernel), recorded, target, source)});
  addTraces(source, cubin, std::move(code), lines.has_value(), image);
  return image;
}

Expected<MeasuredImage> measurePtx(const ImageSource &source, StringRef ptx,
                                   const LooseAssembly &assembly) {
  auto virtualArch = archOfPtx(ptx);
  auto code =
      virtualArch ? assembleLoosePtx(ptx, assembly, source.context.cache) : virtualArch.takeError();
  auto figures = code ? readCubinFigures(code->cubin, source.plan.records()) : code.takeError();
  if (!figures)
    return figures.takeError();
  const auto lines = linesOf(*figures, code->cubin);
  code->paths = pathsFor(source, lines);
  code->target = {assembly.gpu, *virtualArch, /*jit=*/true, figures->target.toolkit};
  auto object = readObject(*code);
  if (!object)
    return object.takeError();
  MeasuredImage image{.target = code->target};
  for (MeasuredKernel &kernel : kernelsOf(*object))
    if (const auto recorded =
            std::ranges::find(figures->kernels, kernel.symbol, &CubinKernel::symbol);
        recorded != figures->kernels.end())
      image.kernels.push_back({kernelOf(std::move(kernel), *recorded, image.target, source)});
  addTraces(source, code->cubin, *code, lines.has_value(), image);
  return image;
}

} // namespace cuspill
