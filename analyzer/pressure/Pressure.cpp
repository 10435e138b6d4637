#include "pressure/Pressure.h"

#include "pressure/SchedulingPolicy.h"

#include <llvm/ADT/SparseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cuspill {
namespace {

/// A call keeps its return address in registers, in addition to the callee's own values.
constexpr unsigned callRegisters = 2;

} // namespace

llvm::Function *outOfLineCallee(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

class PressureAnalysis::LivenessScan {
public:
  LivenessScan(PressureAnalysis &analysis, llvm::Function &function, RematPolicy remat)
      : analysis(analysis), function(function), remat(remat),
        assignment(function, analysis.uniform.at(&function), analysis.arch, remat) {}

  FunctionPressure run() {
    numberValues();
    findLiveOut();
    live.setUniverse(values.size());
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    const auto budgets = budgetsOf(function);
    for (const llvm::BasicBlock &block : function) {
      loop = loops.getLoopFor(&block);
      budget = budgets.lookup(&block);
      scanBlock(block);
    }
    return std::move(result);
  }

private:
  void numberValues() {
    const auto add = [&](const llvm::Value &value) {
      const unsigned registers = assignment.storageOf(&value) == &value
                                     ? registersFor(value, function.getDataLayout())
                                     : 0;
      if (registers == 0)
        return;
      numbers[&value] = values.size();
      values.push_back({&value, registers});
    };
    llvm::for_each(function.args(), add);
    llvm::for_each(llvm::instructions(function), add);
  }

  std::optional<unsigned> numberOf(const llvm::Value *value) const {
    const auto found = numbers.find(value);
    return found == numbers.end() ? std::nullopt : std::optional(found->second);
  }

  bool readsOperands(const llvm::Instruction &instruction) const {
    return !assignment.isDeferred(instruction) && !llvm::isa<llvm::AssumeInst>(instruction);
  }

  /// For each value, the blocks from which it flows directly into a use in another block or a phi.
  std::vector<std::vector<const llvm::BasicBlock *>> liveOutSeeds() const {
    std::vector<std::vector<const llvm::BasicBlock *>> needed(values.size());
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      if (!readsOperands(instruction))
        continue;
      const auto *phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
      for (const llvm::Use &use : instruction.operands()) {
        const auto number = numberOf(assignment.storageOf(use.get()));
        if (number && phi != nullptr)
          needed[*number].push_back(phi->getIncomingBlock(use));
        else if (number && definingBlock(*number) != instruction.getParent())
          llvm::append_range(needed[*number], llvm::predecessors(instruction.getParent()));
      }
    }
    return needed;
  }

  const llvm::BasicBlock *definingBlock(unsigned number) const {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(values[number].value);
    return instruction ? instruction->getParent() : &function.getEntryBlock();
  }

  /// Walks from each value's uses back to its definition.
  void findLiveOut() {
    auto needed = liveOutSeeds();
    for (auto [number, pending] : llvm::enumerate(needed))
      while (!pending.empty()) {
        const llvm::BasicBlock *block = pending.back();
        pending.pop_back();
        std::vector<unsigned> &out = liveOut[block];
        if (!out.empty() && out.back() == number)
          continue;
        out.push_back(number);
        if (block != definingBlock(number))
          llvm::append_range(pending, llvm::predecessors(block));
      }
  }

  void scanBlock(const llvm::BasicBlock &block) {
    const unsigned written = scan(block, SchedulingPolicy::AsWritten);
    unsigned peak = written;
    if (remat == RematPolicy::Full && written > result.rescheduled)
      peak = std::min({written, scan(block, SchedulingPolicy::LoadsLate),
                       scan(block, SchedulingPolicy::OnDemand)});
    else if (remat == RematPolicy::None && llvm::any_of(block, llvm::IsaPred<llvm::LoadInst>))
      peak = std::max(written, scan(block, SchedulingPolicy::LoadsEarly));
    result.rescheduled = std::max(result.rescheduled, peak);
  }

  /// Walks the block backwards and returns its peak. Only the written order updates the function's
  /// peak, since the other orders have no position in the source.
  unsigned scan(const llvm::BasicBlock &block, SchedulingPolicy policy) {
    live.clear();
    registers = 0;
    for (const unsigned number : liveOut[&block])
      makeLive(number);

    unsigned blockPeak = 0;
    const auto note = [&](PressurePoint point) {
      blockPeak = std::max(blockPeak, point.registers);
      if (policy == SchedulingPolicy::AsWritten)
        updatePeak(std::move(point));
    };
    const auto instructions = scheduleBlock(block, policy);
    for (const llvm::Instruction *instruction : llvm::reverse(instructions)) {
      if (const auto number = numberOf(instruction); number && live.erase(*number))
        registers -= values[*number].registers;
      if (!readsOperands(*instruction))
        continue;
      if (auto point = insideRoutine(*instruction))
        note(std::move(*point));
      for (const llvm::Value *operand : instruction->operand_values())
        if (const auto number = numberOf(assignment.storageOf(operand)))
          makeLive(*number);
      note({.registers = registers, .withoutMath = registers, .at = instruction});
    }
    return blockPeak;
  }

  void makeLive(unsigned number) {
    if (live.insert(number).second)
      registers += values[number].registers;
  }

  /// The pressure inside a math routine or a callee: its own, plus the values live across it.
  std::optional<PressurePoint> insideRoutine(const llvm::Instruction &instruction) {
    if (auto cost = mathCostOf(instruction, analysis.math))
      return PressurePoint{.registers = registers + cost->registers,
                           .withoutMath = registers,
                           .at = &instruction,
                           .math = std::move(cost)};
    llvm::Function *callee = outOfLineCallee(instruction);
    if (callee == nullptr)
      return std::nullopt;
    const PressurePoint &inside = analysis.of(*callee, remat).peak;
    return PressurePoint{.registers = registers + callRegisters + inside.registers,
                         .withoutMath = registers + callRegisters + inside.withoutMath,
                         .at = &instruction,
                         .callee = inside.at == nullptr ? nullptr : &inside};
  }

  void updatePeak(PressurePoint point) {
    PressurePoint &peak = result.peak;
    if (remat == RematPolicy::Full)
      result.trace.emplace_back(point.at, point.registers);
    peak.withoutMath = point.withoutMath = std::max(point.withoutMath, peak.withoutMath);
    // A point in a loop is more useful to report, so it wins even with one register fewer.
    const unsigned rank = 2 * point.registers + (loop == nullptr ? 0 : 3);
    const bool topsBranch = budget.registers != 0 && rank > branchRanks[budget.registers];
    if (rank <= peakRank && !topsBranch)
      return;
    point.loop = loop == nullptr ? nullptr : loop->getLoopID();
    point.budget = budget;
    for (const unsigned number : live)
      point.live.push_back(
          {values[number].value, values[number].registers, isAcrossLoop(*values[number].value)});
    if (topsBranch) {
      branchRanks[budget.registers] = rank;
      result.branches[budget.registers] = point;
    }
    if (rank > peakRank) {
      peakRank = rank;
      peak = std::move(point);
    }
  }

  bool isAcrossLoop(const llvm::Value &value) const {
    if (loop == nullptr)
      return false;
    const auto isCarried = [&](const llvm::Value *each) {
      const auto *phi = llvm::dyn_cast<llvm::PHINode>(each);
      return phi != nullptr && phi->getParent() == loop->getHeader();
    };
    return loop->isLoopInvariant(&value) || isCarried(&value) ||
           llvm::any_of(value.users(), isCarried);
  }

  PressureAnalysis &analysis;
  llvm::Function &function;
  RematPolicy remat;
  RegisterAssignment assignment;

  std::vector<LiveValue> values;
  llvm::DenseMap<const llvm::Value *, unsigned> numbers;
  llvm::DenseMap<const llvm::BasicBlock *, std::vector<unsigned>> liveOut;

  llvm::SparseSet<unsigned> live;
  unsigned registers = 0;
  const llvm::Loop *loop = nullptr;
  FunctionPressure result;
  unsigned peakRank = 0;
  BranchBudget budget;
  std::map<unsigned, unsigned> branchRanks;
};

const FunctionPressure &PressureAnalysis::of(llvm::Function &function, RematPolicy remat) {
  if (!uniform.contains(&function))
    uniform[&function] = uniformValuesOf(function);
  // A recursive call finds this entry still empty, so the callee's values count only once.
  const auto [entry, added] = results.try_emplace({&function, remat});
  if (added)
    entry->second = LivenessScan(*this, function, remat).run();
  return entry->second;
}

} // namespace cuspill
