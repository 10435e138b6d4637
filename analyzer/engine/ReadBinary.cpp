#include "engine/ReadBinary.h"

#include "artifacts/DeviceModules.h"
#include "artifacts/TritonMetadata.h"
#include "compile/Compile.h"
#include "gpu/Architecture.h"
#include "gpu/Compatibility.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

/// One image to measure.
struct Task {
  const DeviceModule *module = nullptr;
  const Image *image = nullptr;
  /// For PTX, the GPU to assemble it for. Its number is zero for the PTX's own.
  Arch gpu;
  std::string nvcc;
  MeasuredImage measured;
  /// It stays set when the kernels are moved out.
  bool hasKernels = false;
  std::string problem;
};

bool isAskedFor(Arch arch, llvm::ArrayRef<Arch> asked) {
  return asked.empty() || llvm::any_of(asked, [&](Arch gpu) { return gpu.number == arch.number; });
}

/// A driver takes the newest PTX that the GPU can assemble.
const Image *ptxFor(const DeviceModule &module, Arch gpu) {
  const Image *best = nullptr;
  for (const Image &image : module.images)
    if (image.kind == Image::Kind::Ptx && canAssemble(gpu, image.arch) &&
        (best == nullptr || image.arch > best->arch))
      best = &image;
  return best;
}

class BinaryReader {
public:
  BinaryReader(const Context &context, const Plan &plan, const Depth &depth,
               const SelectedBinary &binary, StringRef bytes)
      : context(context), plan(plan), depth(depth), binary(binary), bytes(bytes),
        budget(bytes.size()) {}

  BinaryReading read(unsigned threads) {
    llvm::append_range(
        result.problems,
        forEachDeviceModule(bytes, budget,
                            [&](llvm::ArrayRef<DeviceModule> modules) { add(modules, threads); }));
    result.contents = contentsOf(binary.source, targetsOfModules);
    if (!targetsOfModules.empty()) {
      llvm::copy_if(asked.archs, std::inserter(result.lackedArchs, result.lackedArchs.end()),
                    [&](Arch gpu) { return !measuredGpus.contains(gpu.number); });
      llvm::copy_if(asked.jit, std::inserter(result.lackedJit, result.lackedJit.end()),
                    [&](Arch gpu) {
                      return llvm::none_of(result.contents.ptx, std::bind_front(canAssemble, gpu));
                    });
    }
    addTritonMetadata();
    return std::move(result);
  }

private:
  /// The file beside this cubin with another extension.
  std::optional<std::string> sibling(StringRef extension) const {
    StringRef stem = binary.path;
    const std::string path = stem.consume_back(".cubin") ? (stem + extension).str() : "";
    return llvm::sys::fs::is_regular_file(path) ? readIfPresent(path) : std::nullopt;
  }

  void add(llvm::ArrayRef<DeviceModule> modules, unsigned threads) {
    std::vector<Task> tasks;
    for (const DeviceModule &module : modules)
      addTasks(module, tasks);
    forEachInParallel(tasks.size(), threads, [&](size_t at) {
      Task &task = tasks[at];
      if (interrupted() || budget.exhausted())
        return;
      if (auto measured = measure(task))
        task.measured = std::move(*measured);
      else
        task.problem = describeInMember(task.module->member, measured.takeError());
    });
    // A static library may have a kernel both before its device link and after.
    for (const bool linked : {true, false})
      for (Task &task : tasks)
        if (!task.measured.kernels.empty() &&
            linked == (task.measured.kernels.front().kernel.targets.front().measured->stage !=
                       Stage::BeforeLink))
          addKernels(task);
    for (const Task &task : tasks) {
      if (!task.problem.empty())
        result.problems.push_back(task.problem);
      if (!task.measured.notice.empty())
        result.notices.push_back(task.measured.notice);
    }
    for (const DeviceModule &module : modules)
      addTargetsOf(module, std::ranges::equal_range(tasks, &module, {}, &Task::module));
  }

  void addTasks(const DeviceModule &module, std::vector<Task> &tasks) {
    const auto has = [&](Image::Kind kind) {
      return std::ranges::count(module.images, kind, &Image::kind) > 0;
    };
    result.hasDeviceCode |= !module.images.empty();
    result.hasLtoIr |= has(Image::Kind::LtoIr) && !has(Image::Kind::Cubin);
    for (const Image &image : module.images)
      if (image.kind == Image::Kind::Cubin &&
          (image.arch.number == 0 || isAskedFor(image.arch, asked.archs)))
        tasks.push_back({&module, &image});
    std::set<Arch> gpus(asked.jit.begin(), asked.jit.end());
    // PTX that comes with no machine code is all that there is to measure.
    if (!has(Image::Kind::Cubin) && !has(Image::Kind::LtoIr)) {
      gpus.insert(asked.archs.begin(), asked.archs.end());
      if (gpus.empty())
        for (const Image &image : module.images)
          gpus.insert(image.arch);
    }
    for (const Arch &gpu : gpus)
      if (const Image *ptx = ptxFor(module, gpu))
        for (const std::string &nvcc : asked.nvccs.empty() ? Strings{""} : asked.nvccs)
          tasks.push_back({&module, ptx, gpu, nvcc});
  }

  Strings ptxBeside(const DeviceModule &module, const Target &target) {
    Strings texts;
    for (const Image &image : module.images)
      if (image.kind == Image::Kind::Ptx && image.arch.number == target.ptx.number)
        if (const auto ptx = valueOrLog(unpackImage(image, budget), "going on without the PTX"))
          texts.push_back((*ptx)->getBuffer().str());
    if (auto ptx = sibling(".ptx"))
      texts.push_back(std::move(*ptx));
    return texts;
  }

  Expected<MeasuredImage> measure(const Task &task) {
    const std::string &member = task.module->member;
    const ImageSource source{context, plan, depth,
                             member.empty() ? binary.source
                                            : formatted("{0}({1})", binary.source, member)};
    auto contents = unpackImage(*task.image, budget);
    if (!contents)
      return contents.takeError();
    const StringRef code = (*contents)->getBuffer();
    if (task.image->kind == Image::Kind::Cubin)
      return measureCubin(source, code, task.image->arch,
                          [&](const Target &target) { return ptxBeside(*task.module, target); });
    auto own = archOfPtx(code);
    if (!own)
      return own.takeError();
    if (isOptixModule(code))
      return MeasuredImage{.notice =
                               source.place + " is not checked, because it has OptiX programs"};
    if (!code.contains(".entry") || (task.gpu.number != 0 && !canAssemble(task.gpu, *own)))
      return MeasuredImage{.target = {.ptx = *own}};
    auto ptxas = findPtxas(task.nvcc);
    if (!ptxas)
      return ptxas.takeError();
    LooseAssembly assembly{.ptxas = *ptxas,
                           .gpu = task.gpu.number == 0 || task.gpu.number == own->number ? *own
                                                                                         : task.gpu,
                           .timeLimit = context.settings.timeLimit};
    assembly.takeOptions(task.image->options);
    return measurePtx(source, code, assembly);
  }

  /// A module that is known to have no kernel says nothing of where the file runs.
  void addTargetsOf(const DeviceModule &module, const auto &tasks) {
    ModuleTargets targets;
    bool hasKernels = tasks.empty();
    for (const Task &task : tasks) {
      hasKernels |= task.hasKernels;
      if (task.image->arch.number != 0 || task.measured.target.ptx.number == 0)
        continue;
      hasKernels |= task.measured.target.arch.number == 0 && task.gpu.number != 0;
      if (task.image->kind == Image::Kind::Cubin)
        targets.machineCode.insert(task.measured.target.arch);
      else
        targets.ptx.insert(task.measured.target.ptx);
    }
    for (const Image &image : module.images)
      if (image.arch.number != 0 && image.kind != Image::Kind::LtoIr) {
        (image.kind == Image::Kind::Cubin ? targets.machineCode : targets.ptx).insert(image.arch);
        result.hasFatbin = true;
      }
    if (hasKernels && targets != ModuleTargets() && !llvm::is_contained(targetsOfModules, targets))
      targetsOfModules.push_back(std::move(targets));
  }

  void addKernels(Task &task) {
    task.hasKernels = true;
    std::vector<ImageKernel> kernels = std::exchange(task.measured.kernels, {});
    const Target &target = task.measured.target;
    if (!target.jit && !isAskedFor(target.arch, asked.archs))
      return;
    measuredGpus.insert(target.arch.number);
    for (ImageKernel &each : kernels)
      addKernel(std::move(each));
  }

  /// Each source that instantiates a template has a copy of it. Those that agree are one kernel,
  /// unless they are compared: a copy that gets as bad as another has still got worse.
  void addKernel(ImageKernel found) {
    TargetFacts &facts = found.kernel.targets.front();
    std::optional<size_t> home;
    std::vector<size_t> &namesakes = bySignature[found.kernel.id.signature];
    for (const size_t at : namesakes) {
      const Kernel &kernel = result.kernels[at];
      const auto same = std::ranges::find(kernel.targets, facts.target, &TargetFacts::target);
      if (same != kernel.targets.end() &&
          ((!plan.records() &&
            static_cast<const ResourceUsage &>(*same->measured) == *facts.measured &&
            (!kernel.location.known() || kernel.location == found.kernel.location)) ||
           (facts.measured->stage == Stage::BeforeLink && same->measured->stage == Stage::Final)))
        return;
      if (!home && same == kernel.targets.end() && kernel.location == found.kernel.location)
        home = at;
    }
    if (home) {
      result.kernels[*home].targets.push_back(std::move(facts));
    } else {
      home = found.kernel.id.index = result.kernels.size();
      found.kernel.id.source = binary.source;
      namesakes.push_back(*home);
      result.kernels.push_back(std::move(found.kernel));
    }
    if (found.trace)
      result.traces.push_back({*home, result.kernels[*home].targets.size() - 1,
                               std::move(*found.trace), found.tracedToPtx});
  }

  void addTritonMetadata() {
    auto metadata = parseTritonMetadata(sibling(".json").value_or(""));
    if (!metadata) {
      result.problems.push_back("Triton's metadata beside it is damaged: " +
                                llvm::toString(metadata.takeError()));
      return;
    }
    if (const std::optional<TritonMetadata> &triton = *metadata)
      for (Kernel &kernel : result.kernels) {
        kernel.variant = triton->variant;
        kernel.id.isVariant = true;
        kernel.id.signature += formatted(" [{0}]", triton->variant);
        // With warp specialisation a block has more warps than the option says.
        kernel.launches = {{.threads = std::max(triton->warps * warpSize,
                                                kernel.targets.front().bounds.maxThreads),
                            .dynamicSharedBytes = triton->sharedBytes}};
      }
  }

  const Context &context;
  const Plan &plan;
  const Depth &depth;
  const SelectedBinary &binary;
  const CommandOverrides &asked = plan.selection.overrides;
  StringRef bytes;
  UnpackBudget budget;
  BinaryReading result;
  llvm::StringMap<std::vector<size_t>> bySignature;
  std::set<unsigned> measuredGpus;
  /// Each distinct one once.
  std::vector<ModuleTargets> targetsOfModules;
};

} // namespace

BinaryReading readBinary(const Context &context, const Plan &plan, const Depth &depth,
                         const SelectedBinary &binary, unsigned threads) {
  const auto file = llvm::MemoryBuffer::getFile(binary.path, /*IsText=*/false,
                                                /*RequiresNullTerminator=*/false);
  if (!file)
    return {.problems = {"cannot read it: " + file.getError().message()}};
  return BinaryReader(context, plan, depth, binary, (*file)->getBuffer()).read(threads);
}

} // namespace cuspill
