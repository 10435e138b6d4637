#include "binary/DeviceObject.h"

#include "binary/CallGraph.h"
#include "binary/KernelWarnings.h"
#include "binary/SpillMarks.h"
#include "model/KernelName.h"

namespace cuspill {
namespace {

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
  for (const ReachedFunction &callee : llvm::drop_begin(graph.reached)) {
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
           llvm::none_of(graph.reached, [&](const ReachedFunction &function) {
             return function.code->symbol == follower.symbol;
           });
  });
}

/// ptxas can still promote a slot to registers, even an indexed one if registers are free. So a
/// slot counts only if it fits in the measured stack. A slot with no evident reason to be in memory
/// counts only if nothing else explains those bytes.
std::vector<FrameSlot> slotsInMemory(const CallGraph &graph, unsigned stackBytes, bool spills) {
  std::vector<FrameSlot> slots;
  for (const ReachedFunction &function : graph.reached)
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
    const auto function = llvm::find_if(graph.reached, [&](const ReachedFunction &candidate) {
      return findProperties(callee, candidate.code->symbol) != nullptr;
    });
    const PtxFunction *code = function == graph.reached.end() ? nullptr : function->code;
    // A callee that has reached its own cap makes the linked kernel take at least as many.
    const bool atOwnCap =
        code && (measurement.stage != Stage::Final || measurement.registers >= code->localCap);
    measurement.calleeSpills.push_back({KernelName::ofSymbol(callee.symbol).name,
                                        code ? code->location : Location{}, callee.spillStoreBytes,
                                        atOwnCap ? code->localCap : 0});
  }
  // ptxas omits the callees' stack from a kernel's when the call depth is unknown.
  const bool unbounded = graph.recursive() || graph.indirect || measurement.stage != Stage::Final;
  measurement.calleeStackBytes = unbounded ? calleeStackBytes : 0;
  measurement.frame = slotsInMemory(graph, measurement.stackBytes + measurement.calleeStackBytes,
                                    measurement.spillStoreBytes > 0);
}

void addUnbounded(const LoggedKernel &logged, const CallGraph &graph, Measurement &measurement) {
  using Kind = UnboundedStack::Kind;
  const std::vector<FunctionProperties> callees = calleeProperties(logged, graph);
  for (const auto &[function, cycle] : graph.recursions) {
    UnboundedStack stack{Kind::Recursion, cycle.calls, KernelName::ofSymbol(function->symbol).name};
    for (const PtxFunction *member : cycle.members)
      if (const FunctionProperties *properties = findProperties(callees, member->symbol))
        stack.frameBytes += properties->stackBytes;
    measurement.unbounded.push_back(std::move(stack));
  }
  UnboundedStack indirect{Kind::IndirectCall};
  UnboundedStack alloca{Kind::Alloca};
  for (const ReachedFunction &function : graph.reached) {
    for (const PtxCall &call : function.code->calls)
      if (call.callee.empty())
        indirect.locations.push_back(call.location);
    llvm::append_range(alloca.locations, function.code->allocas);
  }
  // ptxas compiles each function whose address is taken with a kernel that calls through one.
  for (const FunctionProperties &target : callees)
    if (target.stackBytes > indirect.frameBytes &&
        llvm::none_of(graph.reached, [&](const ReachedFunction &function) {
          return findProperties(target, function.code->symbol) != nullptr;
        })) {
      indirect.frameBytes = target.stackBytes;
      indirect.function = KernelName::ofSymbol(target.symbol).name;
    }
  for (const UnboundedStack &stack : {indirect, alloca})
    if (!stack.locations.empty())
      measurement.unbounded.push_back(stack);
  for (UnboundedStack &stack : measurement.unbounded)
    keepDistinctLines(stack.locations);
}

void addBudgets(const CallGraph &graph, Measurement &measurement) {
  if (llvm::any_of(measurement.warnings, std::mem_fn(&CompilerWarning::ignoresBudgets)))
    return;
  for (const ReachedFunction &function : graph.reached)
    llvm::append_range(measurement.budgets, function.code->budgets);
  measurement.warpgroupBudgets = graph.reached.front().code->warpgroupBudgets;
}

void addSource(const CallGraph &graph, Measurement &measurement) {
  std::map<std::string, std::set<unsigned>> lines;
  for (const ReachedFunction &function : graph.reached) {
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

std::vector<CallOperator> callOperatorsOf(const CallGraph &graph) {
  std::vector<CallOperator> found;
  for (const ReachedFunction &function : graph.reached) {
    if (mayBeCallOperator(function.code->symbol) && !function.code->location.library)
      found.push_back({function.code->symbol, function.code->location});
    llvm::append_range(found, function.code->callOperators);
  }
  return found;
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
  object.messages = readPerformanceLosses(code.log);
  llvm::append_range(object.messages, readHostCalls(code.messages, code.paths));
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
  std::vector<CallGraph> graphs;
  for (const LoggedKernel &logged : object.log.kernels)
    graphs.emplace_back(ReachedFunction{&object.module.functions.at(logged.symbol), &object}, link);
  auto warnings = warningsByKernel(object.messages, graphs);
  for (const auto [logged, graph, own] : llvm::zip(object.log.kernels, graphs, warnings)) {
    const PtxFunction &code = *graph.reached.front().code;
    Measurement measurement;
    measurement.symbol = logged.symbol;
    measurement.warnings = std::move(own);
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
        object.separate || graph.recursive() || graph.indirect || takesAddresses(logged, graph);
    addCallees(logged, graph, measurement);
    addUnbounded(logged, graph, measurement);
    addBudgets(graph, measurement);
    addSource(graph, measurement);
    kernels.push_back({logged.symbol, code.location, code.bounds, std::move(measurement),
                       callOperatorsOf(graph)});
  }
  return kernels;
}

} // namespace cuspill
