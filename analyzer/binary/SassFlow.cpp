#include "binary/SassFlow.h"

#include <llvm/ADT/GraphTraits.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <map>
#include <set>

namespace cuspill {
namespace {

/// A block of the part of the graph that is being searched for cycles.
struct Node {
  unsigned block = 0;
  std::vector<const Node *> successors;
};

} // namespace
} // namespace cuspill

// NOLINTBEGIN(readability-identifier-naming): LLVM chooses these names.
template <> struct llvm::GraphTraits<const cuspill::Node *> {
  using NodeRef = const cuspill::Node *;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;
  static NodeRef getEntryNode(NodeRef node) { return node; }
  static ChildIteratorType child_begin(NodeRef node) { return node->successors.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->successors.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace cuspill {
namespace {

/// BSSY and its kin also name a label, but only to say where threads meet again.
bool jumps(const SassInstruction &instruction) {
  return instruction.callee().empty() && !instruction.targets.empty() &&
         llvm::is_contained({"BRA", "BRX", "BRXU", "JMP", "JMX", "CALL", "SYNC", "BRK", "CONT"},
                            instruction.name());
}

bool leaves(const SassInstruction &instruction) {
  return instruction.name() == "EXIT" || instruction.name() == "RET";
}

/// A branch can have its condition among its operands: `BRA.U UP0, …` or `BRA.DIV UR4, …`.
bool mayFallThrough(const SassInstruction &instruction) {
  if (instruction.predicated || (!jumps(instruction) && !leaves(instruction)))
    return true;
  const StringRef opcode = instruction.opcode;
  return instruction.name() == "BRA" && (StringRef(instruction.text).contains(',') ||
                                         opcode.contains(".DIV") || opcode.contains(".CONV"));
}

void addBlocks(llvm::ArrayRef<SassInstruction> code, SassFlow &flow) {
  llvm::StringMap<unsigned> labelled;
  for (const auto [at, instruction] : llvm::enumerate(code)) {
    if (at == 0 || !instruction.labels.empty() || jumps(code[at - 1]) || leaves(code[at - 1]))
      flow.blocks.push_back({.begin = static_cast<unsigned>(at)});
    flow.blocks.back().end = at + 1;
    flow.blockOf.push_back(flow.blocks.size() - 1);
    for (const std::string &label : instruction.labels)
      labelled[label] = flow.blockOf.back();
  }
  for (auto [at, block] : llvm::enumerate(flow.blocks)) {
    const SassInstruction &last = code[block.end - 1];
    if (mayFallThrough(last) && block.end < code.size())
      block.successors.push_back(at + 1);
    for (const std::string &target : last.targets)
      if (jumps(last) && labelled.contains(target))
        block.successors.push_back(labelled[target]);
  }
  for (std::vector<unsigned> pending{0}; !pending.empty();) {
    const unsigned at = pending.back();
    pending.pop_back();
    if (std::exchange(flow.blocks[at].reachable, true))
      continue;
    for (const unsigned successor : flow.blocks[at].successors) {
      flow.blocks[successor].predecessors.push_back(at);
      pending.push_back(successor);
    }
  }
}

/// The strongly connected parts of the region that have a cycle, without the edges into `cut`.
std::vector<std::set<unsigned>> cyclesIn(const SassFlow &flow, const std::set<unsigned> &region,
                                         std::optional<unsigned> cut) {
  std::map<unsigned, Node> nodes;
  Node root;
  for (const unsigned block : region) {
    nodes[block].block = block;
    root.successors.push_back(&nodes[block]);
    for (const unsigned successor : flow.blocks[block].successors)
      if (successor != cut && region.contains(successor))
        nodes[block].successors.push_back(&nodes[successor]);
  }
  std::vector<std::set<unsigned>> cycles;
  for (auto part = llvm::scc_begin<const Node *>(&root); !part.isAtEnd(); ++part)
    if (part.hasCycle()) {
      cycles.emplace_back();
      for (const Node *node : *part)
        cycles.back().insert(node->block);
    }
  llvm::sort(cycles);
  return cycles;
}

/// Each cycle of the region is a loop. Those that remain in it without its header's back edges are
/// its inner loops. Unlike a search by dominators, this also finds a loop with two entries.
void addLoops(SassFlow &flow, const std::set<unsigned> &region, std::optional<unsigned> cut,
              unsigned depth) {
  for (const std::set<unsigned> &cycle : cyclesIn(flow, region, cut)) {
    const auto entry = llvm::find_if(cycle, [&](unsigned block) {
      return llvm::any_of(flow.blocks[block].predecessors,
                          [&](unsigned other) { return !cycle.contains(other); });
    });
    SassFlow::Loop loop{.header = entry == cycle.end() ? *cycle.begin() : *entry, .depth = depth};
    for (const unsigned block : flow.blocks[loop.header].predecessors)
      if (cycle.contains(block))
        loop.latch = std::max(loop.latch, flow.blocks[block].end - 1);
    for (const unsigned block : cycle)
      flow.blocks[block].loop = flow.loops.size();
    flow.loops.push_back(loop);
    addLoops(flow, cycle, loop.header, depth + 1);
  }
}

/// The count in `USETMAXREG.DEALLOC.CTAPOOL 0x18`.
std::optional<unsigned> budgetSetBy(const SassInstruction &instruction) {
  unsigned count = 0;
  if (instruction.name() == "USETMAXREG" &&
      llvm::to_integer(StringRef(instruction.text).rsplit(' ').second, count))
    return count;
  return std::nullopt;
}

void addBudgets(llvm::ArrayRef<SassInstruction> code, SassFlow &flow) {
  flow.budgets.resize(code.size());
  std::vector<std::optional<unsigned>> atEntry(flow.blocks.size());
  atEntry.front() = 0;
  for (std::set<unsigned> pending{0}; !pending.empty();) {
    const unsigned number = pending.extract(pending.begin()).value();
    const SassFlow::Block &block = flow.blocks[number];
    unsigned budget = *atEntry[number];
    for (unsigned at = block.begin; at < block.end; ++at)
      flow.budgets[at] = budget = budgetSetBy(code[at]).value_or(budget);
    for (const unsigned successor : block.successors) {
      const unsigned met = atEntry[successor].value_or(budget) == budget ? budget : 0;
      if (std::exchange(atEntry[successor], met) != met)
        pending.insert(successor);
    }
  }
}

} // namespace

SassFlow flowOf(const SassFunction &function) {
  SassFlow flow;
  if (function.instructions.empty())
    return flow;
  addBlocks(function.instructions, flow);
  std::set<unsigned> reachable;
  for (const auto [at, block] : llvm::enumerate(flow.blocks))
    if (block.reachable)
      reachable.insert(at);
  addLoops(flow, reachable, std::nullopt, 1);
  addBudgets(function.instructions, flow);
  return flow;
}

} // namespace cuspill
