#include "binary/DeviceObject.h"

#include "binary/SpillMarks.h"
#include "model/KernelName.h"

namespace cuspill {
namespace {

struct Function {
  const PtxFunction *code = nullptr;
  const DeviceObject *object = nullptr;
};

/// The functions that a kernel can reach.
class CallGraph {
public:
  CallGraph(const Function &kernel, const LinkResult *link) : link(link) { visit(kernel); }

  /// The kernel first.
  std::vector<Function> reached;
  bool recursive = false;
  bool indirect = false;

private:
  void visit(const Function &function) {
    recursive |= llvm::is_contained(path, function.code);
    if (!seen.insert(function.code).second)
      return;
    reached.push_back(function);
    indirect |= function.code->callsIndirectly;
    path.push_back(function.code);
    for (const std::string &symbol : function.code->callees)
      if (const Function callee = find(symbol, *function.object); callee.code != nullptr)
        visit(callee);
    path.pop_back();
  }

  Function find(const std::string &symbol, const DeviceObject &caller) const {
    if (const auto own = caller.module.functions.find(symbol); own != caller.module.functions.end())
      return {&own->second, &caller};
    if (link != nullptr)
      for (const DeviceObject *other : link->others)
        if (other->module.exports.contains(symbol) && other->module.functions.contains(symbol))
          return {&other->module.functions.at(symbol), other};
    return {};
  }

  const LinkResult *link;
  std::set<const PtxFunction *> seen;
  std::vector<const PtxFunction *> path;
};

/// ptxas names a copy of a function `symbol$<n>`.
const FunctionProperties *findProperties(llvm::ArrayRef<FunctionProperties> all, StringRef symbol) {
  const auto *found = llvm::find_if(all, [&](const FunctionProperties &properties) {
    return StringRef(properties.symbol).rsplit('$').first == symbol || properties.symbol == symbol;
  });
  return found == all.end() ? nullptr : found;
}

std::vector<FunctionProperties> calleeProperties(const LoggedKernel &kernel,
                                                 const CallGraph &graph) {
  const DeviceObject &object = *graph.reached.front().object;
  if (!object.separate)
    return kernel.followers;
  std::vector<FunctionProperties> callees;
  for (const Function &callee : llvm::drop_begin(graph.reached)) {
    const FunctionProperties *properties = nullptr;
    if (callee.object == &object)
      properties = findProperties(kernel.followers, callee.code->symbol);
    if (properties == nullptr)
      properties = findProperties(callee.object->log.functions, callee.code->symbol);
    if (properties != nullptr)
      callees.push_back(*properties);
  }
  return callees;
}

/// Whether ptxas compiled functions with the kernel that the kernel never calls. That happens when
/// it stores a function pointer, as a constructor does for virtual functions.
bool takesAddresses(const LoggedKernel &kernel, const CallGraph &graph) {
  return llvm::any_of(kernel.followers, [&](const FunctionProperties &follower) {
    return graph.reached.front().object->module.functions.contains(follower.symbol) &&
           llvm::none_of(graph.reached, [&](const Function &function) {
             return function.code->symbol == follower.symbol;
           });
  });
}

/// ptxas can still promote a slot to registers, even an indexed one if registers are free. So a
/// slot counts only if it fits in the measured stack. A slot with no evident reason to be in memory
/// counts only if nothing else explains those bytes.
std::vector<FrameSlot> slotsInMemory(const CallGraph &graph, unsigned stackBytes, bool spills) {
  std::vector<FrameSlot> slots;
  for (const Function &function : graph.reached)
    llvm::append_range(slots, function.code->frame);
  const auto isDoubtful = [](const FrameSlot &slot) {
    return slot.kind == FrameSlot::Kind::Variable && slot.reason == MemoryReason::Other;
  };
  std::ranges::stable_partition(slots, std::not_fn(isDoubtful));
  unsigned unexplained = stackBytes;
  llvm::erase_if(slots, [&](const FrameSlot &slot) {
    if (slot.bytes + (spills ? 4 : 0) > stackBytes ||
        (isDoubtful(slot) && (spills || slot.bytes > unexplained)))
      return true;
    unexplained -= std::min(unexplained, slot.bytes); // callees that never nest share their space
    return false;
  });
  return slots;
}

void addCallees(const LoggedKernel &logged, const CallGraph &graph, Measurement &measurement) {
  unsigned calleeStackBytes = 0;
  for (const FunctionProperties &callee : calleeProperties(logged, graph)) {
    measurement.spillStoreBytes += callee.spillStoreBytes;
    measurement.spillLoadBytes += callee.spillLoadBytes;
    calleeStackBytes += callee.stackBytes;
    if (callee.spillStoreBytes <= 0)
      continue;
    const auto function = llvm::find_if(graph.reached, [&](const Function &candidate) {
      return findProperties(callee, candidate.code->symbol) != nullptr;
    });
    measurement.calleeSpills.push_back(
        {KernelName::ofSymbol(callee.symbol).name,
         function == graph.reached.end() ? Location{} : function->code->location,
         callee.spillStoreBytes});
  }
  // ptxas omits the callees' stack from a kernel's when the call depth is unknown.
  const bool unbounded = graph.recursive || graph.indirect || measurement.stage != Stage::Final;
  measurement.calleeStackBytes = unbounded ? calleeStackBytes : 0;
  measurement.frame = slotsInMemory(graph, measurement.stackBytes + measurement.calleeStackBytes,
                                    measurement.spillStoreBytes > 0);
}

void addSource(const CallGraph &graph, Measurement &measurement) {
  std::map<std::string, std::set<unsigned>> lines;
  for (const Function &function : graph.reached) {
    measurement.instructions += function.code->instructions;
    measurement.dynamicShared |= function.code->dynamicShared;
    for (const auto &[file, numbers] : function.code->sourceLines)
      lines[file].insert(numbers.begin(), numbers.end());
    const auto &marked = function.object->spillLines;
    if (const auto spills = marked.find(function.code->symbol); spills != marked.end())
      llvm::append_range(measurement.spillLines, spills->second);
  }
  std::ranges::stable_sort(measurement.spillLines, std::greater(), &SpillLine::instructions);
  for (const auto &[file, numbers] : lines)
    measurement.sourceLines[file].assign(numbers.begin(), numbers.end());
}

} // namespace

Expected<DeviceObject> readObject(const DeviceCode &code) {
  auto log = readPtxasLog(code.log);
  if (!log)
    return log.takeError();
  DeviceObject object{.module = readPtx(code.ptx, code.paths),
                      .log = std::move(*log),
                      .stage = code.stage,
                      .separate = code.stage != Stage::Final};
  object.spillLines = readSpillLines(code.cubin, code.paths, object.module.fileSpellings);
  const auto inPtx = llvm::count_if(object.module.functions,
                                    [](const auto &entry) { return entry.second.kernel; });
  if (inPtx > 0 && object.log.kernels.empty())
    return failure("ptxas printed no figures, though the file has {0}", counted(inPtx, "kernel"));
  for (const LoggedKernel &kernel : object.log.kernels)
    if (!object.module.functions.contains(kernel.symbol))
      return failure("cannot find the kernel {0} in the PTX", kernel.symbol);
  if (object.stage == Stage::BeforeLink)
    object.cubin = code.cubin;
  return object;
}

std::vector<MeasuredKernel> kernelsOf(const DeviceObject &object, const LinkResult *link) {
  std::vector<MeasuredKernel> kernels;
  for (const LoggedKernel &logged : object.log.kernels) {
    const PtxFunction &code = object.module.functions.at(logged.symbol);
    const CallGraph graph({&code, &object}, link);
    Measurement measurement;
    static_cast<ResourceUsage &>(measurement) = logged.figures;
    measurement.stage = object.stage;
    if (link != nullptr && link->figures.contains(logged.symbol)) {
      const ResourceUsage &linked = link->figures.at(logged.symbol);
      measurement.registers = linked.registers;
      measurement.stackBytes = linked.stackBytes;
      measurement.sharedBytes = linked.sharedBytes;
      measurement.barriers = linked.barriers;
      measurement.stage = Stage::Final;
    }
    measurement.minBlocksIgnored = logged.minBlocksIgnored;
    measurement.abiCalls =
        object.separate || graph.recursive || graph.indirect || takesAddresses(logged, graph);
    addCallees(logged, graph, measurement);
    addSource(graph, measurement);
    kernels.push_back({logged.symbol, code.location, code.bounds, std::move(measurement)});
  }
  return kernels;
}

} // namespace cuspill
