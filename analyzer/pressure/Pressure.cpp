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

/// The return address, which a call keeps beside the callee's own values.
constexpr unsigned callRegisters = 2;

} // namespace

llvm::Function *outOfLineCallee(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

class PressureAnalysis::Scan {
public:
  Scan(PressureAnalysis &analysis, llvm::Function &function, Schedule schedule)
      : analysis(analysis), function(function), schedule(schedule),
        holders(function, analysis.uniform.at(&function), analysis.arch, schedule) {}

  Pressures run() {
    numberValues();
    findLiveOut();
    live.setUniverse(values.size());
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    for (const llvm::BasicBlock &block : function) {
      loop = loops.getLoopFor(&block);
      scanBlock(block);
    }
    return std::move(result);
  }

private:
  void numberValues() {
    const auto add = [&](const llvm::Value &value) {
      const unsigned registers =
          holders.of(&value) == &value ? registersFor(value, function.getDataLayout()) : 0;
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
    return !holders.isDeferred(instruction) && !llvm::isa<llvm::AssumeInst>(instruction);
  }

  /// For each value, the blocks at whose end it is needed.
  std::vector<std::vector<const llvm::BasicBlock *>> neededAtEnds() const {
    std::vector<std::vector<const llvm::BasicBlock *>> needed(values.size());
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      if (!readsOperands(instruction))
        continue;
      const auto *phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
      for (const llvm::Use &use : instruction.operands()) {
        const auto number = numberOf(holders.of(use.get()));
        if (number && phi != nullptr)
          needed[*number].push_back(phi->getIncomingBlock(use));
        else if (number && homeOf(*number) != instruction.getParent())
          llvm::append_range(needed[*number], llvm::predecessors(instruction.getParent()));
      }
    }
    return needed;
  }

  const llvm::BasicBlock *homeOf(unsigned number) const {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(values[number].value);
    return instruction ? instruction->getParent() : &function.getEntryBlock();
  }

  /// Walks from each value's uses back to its definition.
  void findLiveOut() {
    auto needed = neededAtEnds();
    for (auto [number, pending] : llvm::enumerate(needed))
      while (!pending.empty()) {
        const llvm::BasicBlock *block = pending.back();
        pending.pop_back();
        std::vector<unsigned> &out = liveOut[block];
        if (!out.empty() && out.back() == number)
          continue;
        out.push_back(number);
        if (block != homeOf(number))
          llvm::append_range(pending, llvm::predecessors(block));
      }
  }

  void scanBlock(const llvm::BasicBlock &block) {
    const unsigned written = scan(block, Order::AsWritten);
    if (schedule == Schedule::Recomputing)
      return;
    if (written > result.late)
      result.late = std::max(result.late, std::min({written, scan(block, Order::LoadsLate),
                                                    scan(block, Order::OnDemand)}));
    const bool loads = llvm::any_of(block, llvm::IsaPred<llvm::LoadInst>);
    result.early = std::max({result.early, written, loads ? scan(block, Order::LoadsEarly) : 0});
    if (schedule == Schedule::Eager)
      result.earlyGlobal =
          std::max({result.earlyGlobal, written, loads ? scan(block, Order::GlobalLoadsEarly) : 0});
  }

  /// Gives the block's peak. Only the written order is one that the author can be shown.
  unsigned scan(const llvm::BasicBlock &block, Order order) {
    live.clear();
    registers = 0;
    for (const unsigned number : liveOut[&block])
      makeLive(number);
    result.acrossBlocks = std::max(result.acrossBlocks, registers);
    result.inLoops =
        std::max(result.inLoops, loop != nullptr && loop->isLoopLatch(&block) ? registers : 0);
    unsigned most = 0;
    const auto note = [&](Pressure point) {
      most = std::max(most, point.registers);
      if (order == Order::AsWritten)
        consider(std::move(point));
    };
    const auto instructions = inOrder(block, order);
    for (const llvm::Instruction *instruction : llvm::reverse(instructions)) {
      if (const auto number = numberOf(instruction); number && live.erase(*number))
        registers -= values[*number].registers;
      if (!readsOperands(*instruction))
        continue;
      if (auto point = insideRoutine(*instruction))
        note(std::move(*point));
      for (const llvm::Value *operand : instruction->operand_values())
        if (const auto number = numberOf(holders.of(operand)))
          makeLive(*number);
      note({.registers = registers, .withoutMath = registers, .at = instruction});
    }
    return most;
  }

  void makeLive(unsigned number) {
    if (live.insert(number).second)
      registers += values[number].registers;
  }

  /// What runs inside the instruction comes on top of the values that are live across it.
  std::optional<Pressure> insideRoutine(const llvm::Instruction &instruction) {
    if (auto cost = mathCostOf(instruction, analysis.math))
      return Pressure{.registers = registers + cost->registers,
                      .withoutMath = registers,
                      .at = &instruction,
                      .math = std::move(cost)};
    llvm::Function *callee = outOfLineCallee(instruction);
    if (callee == nullptr)
      return std::nullopt;
    const Pressure &inside = analysis.of(*callee, schedule).peak;
    return Pressure{.registers = registers + callRegisters + inside.registers,
                    .withoutMath = registers + callRegisters + inside.withoutMath,
                    .at = &instruction,
                    .callee = inside.at == nullptr ? nullptr : &inside};
  }

  void consider(Pressure point) {
    Pressure &peak = result.peak;
    if (schedule == Schedule::Tight)
      result.trace.emplace_back(point.at, point.registers);
    peak.withoutMath = point.withoutMath = std::max(point.withoutMath, peak.withoutMath);
    // Of two points that are as good as equal, the one in a loop tells the author more.
    const unsigned rank = 2 * point.registers + (loop == nullptr ? 0 : 3);
    if (rank <= peakRank)
      return;
    peakRank = rank;
    point.loop = loop == nullptr ? nullptr : loop->getLoopID();
    for (const unsigned number : live)
      point.live.push_back(values[number]);
    peak = std::move(point);
  }

  PressureAnalysis &analysis;
  llvm::Function &function;
  Schedule schedule;
  Holders holders;

  std::vector<LiveValue> values;
  llvm::DenseMap<const llvm::Value *, unsigned> numbers;
  llvm::DenseMap<const llvm::BasicBlock *, std::vector<unsigned>> liveOut;

  llvm::SparseSet<unsigned> live;
  unsigned registers = 0;
  const llvm::Loop *loop = nullptr;
  Pressures result;
  unsigned peakRank = 0;
};

const Pressures &PressureAnalysis::of(llvm::Function &function, Schedule schedule) {
  if (!uniform.contains(&function))
    uniform[&function] = uniformValuesOf(function);
  // A recursive call finds the empty entry, and so adds nothing.
  const auto [entry, added] = results.try_emplace({&function, schedule});
  if (added)
    entry->second = Scan(*this, function, schedule).run();
  return entry->second;
}

} // namespace cuspill
