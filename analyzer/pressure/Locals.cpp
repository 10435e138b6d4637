#include "pressure/Locals.h"

#include "model/KernelName.h"
#include "pressure/Pressure.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace cuspill {
namespace {

/// The instructions that use an object's address, by the kind of use.
struct AddressUses {
  std::vector<const llvm::Instruction *> indexed;
  std::vector<const llvm::Instruction *> choices;
  std::vector<const llvm::Instruction *> calls;
  std::vector<const llvm::Instruction *> escapes;
  std::vector<const llvm::Instruction *> accesses;
  bool written = false;
  bool isVolatile = false;
  bool printfArguments = false;
};

void noteCall(const llvm::CallBase &call, const llvm::Use &use, AddressUses &uses) {
  if (const auto *copy = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    uses.written |= use.getOperandNo() == 0;
    if (!llvm::isa<llvm::Constant>(copy->getLength()))
      uses.indexed.push_back(&call);
    return;
  }
  // nvcc passes and returns structs by value in registers.
  if (llvm::isa<llvm::IntrinsicInst>(call) || !call.isArgOperand(&use) ||
      call.isByValArgument(use.getOperandNo()) ||
      call.paramHasAttr(use.getOperandNo(), llvm::Attribute::StructRet))
    return;
  const llvm::Function *callee = call.getCalledFunction();
  if (callee != nullptr && callee->getName() == "vprintf")
    uses.printfArguments = true;
  else
    (call.isInlineAsm() ? uses.escapes : uses.calls).push_back(&call);
}

bool mayPointToOtherObject(const llvm::Instruction &pointer, const llvm::Value &object) {
  llvm::SmallVector<const llvm::Value *> objects;
  llvm::getUnderlyingObjects(&pointer, objects);
  return llvm::any_of(objects, [&](const llvm::Value *other) { return other != &object; });
}

AddressUses followAddress(const llvm::Value &object) {
  AddressUses uses;
  llvm::SetVector<const llvm::Value *> pointers;
  pointers.insert(&object);
  for (size_t at = 0; at < pointers.size(); ++at)
    for (const llvm::Use &use : pointers[at]->uses()) {
      const auto *user = llvm::cast<llvm::Instruction>(use.getUser());
      const auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
      uses.isVolatile |= user->isVolatile();
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(user))
        uses.accesses.push_back(user);
      if (llvm::isa<llvm::PHINode, llvm::SelectInst>(user) ||
          (address && !address->hasAllConstantIndices()))
        (mayPointToOtherObject(*user, object) ? uses.choices : uses.indexed).push_back(user);
      if (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1)
        uses.written = true;
      else if (llvm::isa<llvm::StoreInst, llvm::PtrToIntInst>(user))
        uses.escapes.push_back(user);
      else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user))
        noteCall(*call, use, uses);
      else if (user->getType()->isPointerTy() && !llvm::isa<llvm::LoadInst>(user))
        pointers.insert(user);
    }
  return uses;
}

/// ptxas turns the run-time indices of a small array of words into selects, where those cost less
/// than the memory would. The weights are from its behaviour on small kernels.
bool becomesSelects(const llvm::AllocaInst &array, unsigned words, const AddressUses &uses) {
  constexpr unsigned maxCost = 48;
  constexpr unsigned loopWeight = 4;
  // An array of constants needs no registers in memory, and one for each element as selects.
  constexpr unsigned constantsWeight = 6;
  if (words > maxCost || uses.isVolatile || !uses.choices.empty() || !uses.calls.empty() ||
      !uses.escapes.empty())
    return false;
  const auto isIndexed = [&](const llvm::Instruction *access) {
    return llvm::getLoadStorePointerOperand(access)->stripInBoundsConstantOffsets() != &array;
  };
  const bool holdsValues = llvm::any_of(uses.accesses, [&](const llvm::Instruction *access) {
    return llvm::isa<llvm::StoreInst>(access) && !isIndexed(access) &&
           !llvm::isa<llvm::Constant>(access->getOperand(0));
  });
  const llvm::DominatorTree dominators(const_cast<llvm::Function &>(*array.getFunction()));
  const llvm::LoopInfo loops(dominators);
  // The unrolled copies of an access count once.
  std::set<std::pair<const llvm::DILocation *, bool>> counted;
  unsigned cost = 0;
  for (const llvm::Instruction *access : llvm::make_filter_range(uses.accesses, isIndexed)) {
    const bool writes = llvm::isa<llvm::StoreInst>(access);
    if (array.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(access)) != 4)
      return false;
    if (counted.emplace(access->getDebugLoc().get(), writes).second)
      cost += words * (writes && !holdsValues ? constantsWeight : 1) *
              (loops.getLoopFor(access->getParent()) ? loopWeight : 1);
  }
  return cost > 0 && cost <= maxCost;
}

class FrameBuilder {
public:
  FrameBuilder(SourceIndex &source, const MathMode &math) : source(source), math(math) {}

  Frame build(llvm::Function &kernel) {
    functions.insert(&kernel);
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the list
    for (size_t at = 0; at < functions.size(); ++at)
      scanFunction(*functions[at]);
    for (const llvm::Argument &parameter : kernel.args())
      if (parameter.hasByValAttr())
        addParameter(parameter);
    for (const llvm::AllocaInst *local : allocas)
      addLocal(*local);
    // ptxas uses selects only if that removes the whole frame.
    if (onlySelects && printfBytes + slowPathBytes == 0)
      for (LocalVariable &local : frame.locals)
        if (local.parameter == 0 && local.reason != MemoryReason::None) {
          local.reason = MemoryReason::None;
          frame.bytes -= local.bytes;
          frame.selectedWords += local.bytes / 4;
        }
    addPromoted();
    frame.bytes = llvm::alignTo(frame.bytes + printfBytes + slowPathBytes, 8);
    return std::move(frame);
  }

private:
  void scanFunction(llvm::Function &function) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      if (const auto *local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
        allocas.push_back(local);
      else if (llvm::Function *callee = outOfLineCallee(instruction))
        functions.insert(callee);
      else if (const auto cost = mathCostOf(instruction, math))
        slowPathBytes = std::max(slowPathBytes, cost->frameBytes);
      else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        frame.callsExternal |= !call->isInlineAsm() && !llvm::isa<llvm::IntrinsicInst>(call) &&
                               !isCostedByTable(call->getCalledOperand()->getName());
      for (const llvm::DbgVariableRecord &record :
           llvm::filterDbgVars(instruction.getDbgRecordRange()))
        noteRecord(record);
    }
  }

  void noteRecord(const llvm::DbgVariableRecord &record) {
    const SourceVariable *variable = source.variable(record.getVariable());
    if (variable == nullptr)
      return;
    mentioned.insert(variable);
    const bool describesMemory = record.isDbgDeclare() || record.getExpression()->startsWithDeref();
    if (!describesMemory || record.isKillLocation() || record.getNumVariableLocationOps() != 1 ||
        !record.getVariableLocationOp(0)->getType()->isPointerTy())
      return;
    // An inlined function's parameter or result can share its caller's object.
    const SourceVariable *&name = names[llvm::getUnderlyingObject(record.getVariableLocationOp(0))];
    if (name == nullptr || (name->location.library && !variable->location.library))
      name = variable;
  }

  LocalVariable describe(const llvm::Value &object, uint64_t bytes, const AddressUses &uses) {
    LocalVariable local{.bytes = static_cast<unsigned>(bytes)};
    if (const SourceVariable *variable = names.lookup(&object)) {
      local.name = variable->name;
      local.location = variable->location;
      local.uses = variable->uses;
      mentioned.remove(variable);
    }
    if (!uses.calls.empty())
      setReason(local, MemoryReason::PassedToCall, uses.calls);
    else if (!uses.indexed.empty())
      setReason(local, MemoryReason::RunTimeIndex, uses.indexed);
    else if (!uses.choices.empty())
      setReason(local, MemoryReason::ChosenAtRunTime, uses.choices);
    else if (!uses.escapes.empty())
      setReason(local, MemoryReason::AddressEscapes, uses.escapes);
    else if (uses.isVolatile)
      local.reason = MemoryReason::Other;
    if (!local.location.known())
      local.location = local.forcedAt;
    return local;
  }

  /// An address that was hoisted has lost its line, but the accesses through it have theirs.
  void addLines(const llvm::Instruction &cause, std::vector<Location> &lines, unsigned depth = 0) {
    constexpr unsigned maxDepth = 3;
    lines.push_back(source.userLocation(cause.getDebugLoc().get()));
    if (!lines.back().known() && cause.getType()->isPointerTy() && depth < maxDepth)
      for (const llvm::User *user : cause.users())
        addLines(*llvm::cast<llvm::Instruction>(user), lines, depth + 1);
  }

  /// Records why the variable is in memory, and locates that at the first cause in source order.
  void setReason(LocalVariable &local, MemoryReason reason,
                 llvm::ArrayRef<const llvm::Instruction *> causes) {
    std::vector<Location> lines;
    for (const llvm::Instruction *cause : causes)
      addLines(*cause, lines);
    keepDistinctLines(lines);
    local.reason = reason;
    local.forcedAt = lines.empty() ? Location{} : lines.front();
    if (reason == MemoryReason::RunTimeIndex)
      local.indexedAt = std::move(lines);
    if (reason != MemoryReason::PassedToCall)
      return;
    for (const llvm::Instruction *call : causes)
      if (const llvm::Function *callee = llvm::cast<llvm::CallBase>(call)->getCalledFunction();
          callee != nullptr && source.userLocation(call->getDebugLoc().get()) == local.forcedAt)
        local.callee = KernelName::ofSymbol(callee->getName()).name;
  }

  /// A parameter stays in its constant bank, even under a run-time index, as long as it is only
  /// read.
  void addParameter(const llvm::Argument &parameter) {
    const llvm::Function &kernel = *parameter.getParent();
    AddressUses uses = followAddress(parameter);
    if (!uses.written)
      uses.indexed = uses.choices = {};
    if (kernel.getAttributes().hasParamAttr(parameter.getArgNo(), "nvvm.grid_constant"))
      uses = {};
    LocalVariable local = describe(
        parameter, kernel.getDataLayout().getTypeAllocSize(parameter.getParamByValType()), uses);
    local.parameter = parameter.getArgNo() + 1;
    add(std::move(local));
  }

  void addLocal(const llvm::AllocaInst &object) {
    const uint64_t bytes =
        object.getAllocationSize(object.getDataLayout()).value_or(llvm::TypeSize::getZero());
    const AddressUses uses = followAddress(object);
    if (uses.printfArguments && uses.indexed.empty()) {
      printfBytes = std::max<unsigned>(printfBytes, bytes);
      return;
    }
    LocalVariable local = describe(object, bytes, uses);
    onlySelects &=
        local.reason == MemoryReason::None ||
        (local.reason == MemoryReason::RunTimeIndex && becomesSelects(object, bytes / 4, uses));
    add(std::move(local));
  }

  void add(LocalVariable local) {
    // The copies of a variable whose function is inlined twice share one stack slot.
    if (llvm::is_contained(frame.locals, local))
      return;
    frame.bytes += local.reason == MemoryReason::None ? 0 : local.bytes;
    frame.locals.push_back(std::move(local));
  }

  void addPromoted() {
    constexpr size_t maxPromoted = 48;
    auto promoted = mentioned.takeVector();
    llvm::erase_if(promoted, [](const SourceVariable *variable) { return !variable->aggregate; });
    std::ranges::stable_sort(promoted, std::greater(), &SourceVariable::bytes);
    for (const SourceVariable *variable : llvm::ArrayRef(promoted).take_front(maxPromoted))
      add({.name = variable->name,
           .location = variable->location,
           .bytes = variable->bytes,
           .uses = variable->uses});
  }

  SourceIndex &source;
  const MathMode &math;
  llvm::SetVector<llvm::Function *> functions;
  std::vector<const llvm::AllocaInst *> allocas;
  llvm::DenseMap<const llvm::Value *, const SourceVariable *> names;
  llvm::SetVector<const SourceVariable *> mentioned;
  unsigned printfBytes = 0;
  unsigned slowPathBytes = 0;
  bool onlySelects = true;
  Frame frame;
};

} // namespace

Frame frameOf(llvm::Function &kernel, SourceIndex &source, const MathMode &math) {
  return FrameBuilder(source, math).build(kernel);
}

} // namespace cuspill
