#include "pressure/SchedulingPolicy.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace cuspill {
namespace {

using Instructions = std::vector<const llvm::Instruction *>;

/// The memory space that a simple load reads. Memory that the kernel cannot change counts as
/// constant.
std::optional<MemorySpace> spaceReadBy(const llvm::Instruction &instruction) {
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (load == nullptr || !load->isSimple())
    return std::nullopt;
  const auto *parameter =
      llvm::dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(load->getPointerOperand(), 0));
  if (load->hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
      (parameter && parameter->hasNoAliasAttr() && parameter->onlyReadsMemory()))
    return MemorySpace::Constant;
  return memorySpaceOf(*load->getPointerOperand());
}

/// A block's instructions by position, with the data and memory dependences that limit their
/// motion.
class Dependences {
public:
  explicit Dependences(Instructions written)
      : all(std::move(written)), after(all.size()), before(all.size(), all.size() - 1) {
    std::array<size_t, 4> lastWrite{};
    std::array<std::vector<size_t>, 4> openReads;
    for (const auto [at, instruction] : llvm::enumerate(all)) {
      positions[instruction] = at;
      if (const auto memory = spaceReadBy(*instruction)) {
        after[at] = lastWrite[static_cast<size_t>(*memory)];
        openReads[static_cast<size_t>(*memory)].push_back(at);
      }
      for (const MemorySpace memory :
           {MemorySpace::Global, MemorySpace::Shared, MemorySpace::Local})
        if (writes(*instruction, memory)) {
          lastWrite[static_cast<size_t>(memory)] = at;
          for (const size_t read : std::exchange(openReads[static_cast<size_t>(memory)], {}))
            before[read] = at;
        }
    }
  }

  /// Sinks each selected instruction to just before the first instruction that depends on it.
  Instructions delayed(llvm::function_ref<bool(const llvm::Instruction &)> shouldMove) const {
    std::vector<std::vector<size_t>> due(all.size());
    for (size_t at = 0; at < all.size(); ++at)
      due[!isPinned(*all[at]) && shouldMove(*all[at]) ? before[at] : at].push_back(at);
    Instructions order;
    std::vector<bool> placed(all.size());
    // The depth-first stack holds an instruction's position and its next operand to visit.
    std::vector<std::pair<size_t, unsigned>> path;
    const auto visit = [&](std::optional<size_t> at) {
      if (at && !placed[*at]) {
        placed[*at] = true;
        path.emplace_back(*at, 0);
      }
    };
    for (const std::vector<size_t> &roots : due)
      for (const size_t root : roots)
        for (visit(root); !path.empty();)
          if (const llvm::Instruction *top = all[path.back().first];
              path.back().second < top->getNumOperands()) {
            visit(positionOf(top->getOperand(path.back().second++)));
          } else {
            order.push_back(top);
            path.pop_back();
          }
    return order;
  }

  /// Hoists each selected load, with the computation of its address, as far as it can go.
  Instructions hoisted() const {
    std::vector<bool> moving(all.size());
    for (size_t at = all.size(); at-- > 0;) {

      moving[at] = !isPinned(*all[at]) && (moving[at] || llvm::isa<llvm::LoadInst>(all[at]));
      for (const llvm::Value *operand : all[at]->operand_values())
        if (const auto source = moving[at] ? positionOf(operand) : std::nullopt)
          moving[*source] = true;
    }
    std::vector<size_t> times(all.size());
    for (size_t at = 0; at < all.size(); ++at) {
      times[at] = moving[at] ? after[at] : at;
      for (const llvm::Value *operand : all[at]->operand_values())
        if (const auto source = positionOf(operand))
          times[at] = std::max(times[at], times[*source]);
    }
    Instructions order = all;
    std::ranges::stable_sort(
        order, {}, [&](const llvm::Instruction *each) { return times[positions.at(each)]; });
    return order;
  }

private:
  static bool isPinned(const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return instruction.isTerminator() ||
           (call != nullptr && !call->isInlineAsm() && call->isConvergent()) ||
           (instruction.mayReadOrWriteMemory() && !spaceReadBy(instruction));
  }

  static bool writes(const llvm::Instruction &instruction, MemorySpace memory) {
    if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      return memorySpaceOf(*store->getPointerOperand()) == memory;
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    // ptxas moves loads across `asm volatile`, and LLVM's marker intrinsics emit no code.
    if (call != nullptr && call->isInlineAsm())
      return llvm::StringRef(
                 llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getConstraintString())
          .contains("~{memory}");
    return instruction.mayWriteToMemory() && !llvm::isAssumeLikeIntrinsic(&instruction) &&
           !(call && call->onlyAccessesInaccessibleMemory());
  }

  std::optional<size_t> positionOf(const llvm::Value *value) const {
    const auto found = positions.find(value);
    return found == positions.end() ? std::nullopt : std::optional(found->second);
  }

  Instructions all;
  /// For each load, the positions of the two writes between which it must stay.
  std::vector<size_t> after;
  std::vector<size_t> before;
  llvm::DenseMap<const llvm::Value *, size_t> positions;
};

} // namespace

MemorySpace memorySpaceOf(const llvm::Value &pointer) {
  const llvm::Value *object = llvm::getUnderlyingObject(&pointer, 0);
  for (const llvm::Value *value : {&pointer, object}) {
    if (value->getType()->getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED)
      return MemorySpace::Shared;
    if (value->getType()->getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_CONST)
      return MemorySpace::Constant;
  }
  if (const auto *parameter = llvm::dyn_cast<llvm::Argument>(object);
      parameter && parameter->hasByValAttr())
    return MemorySpace::Constant;
  return llvm::isa<llvm::AllocaInst>(object) ? MemorySpace::Local : MemorySpace::Global;
}

Instructions scheduleBlock(const llvm::BasicBlock &block, SchedulingPolicy policy) {
  Instructions written;
  for (const llvm::Instruction &instruction : block)
    if (!llvm::isa<llvm::PHINode>(instruction))
      written.push_back(&instruction);
  if (policy == SchedulingPolicy::AsWritten)
    return written;
  const Dependences dependences(std::move(written));
  if (policy == SchedulingPolicy::LoadsLate || policy == SchedulingPolicy::OnDemand)
    return dependences.delayed([&](const llvm::Instruction &each) {
      return policy == SchedulingPolicy::OnDemand ||
             llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::CastInst>(each);
    });
  return dependences.hoisted();
}

} // namespace cuspill
