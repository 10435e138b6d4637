#include "binary/SassValues.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

constexpr unsigned slotBytes = 4;

unsigned accessBytes(const SassInstruction &instruction) {
  for (const auto &[suffix, bytes] : {std::pair(".128", 16), {".64", 8}, {"16", 2}, {"8", 1}})
    if (StringRef(instruction.opcode).ends_with(suffix))
      return bytes;
  return slotBytes;
}

/// The 0x30 in `STL.64 [R1+0x30], R2`.
unsigned frameOffset(const SassInstruction &instruction) {
  int offset = 0;
  llvm::to_integer(
      StringRef(instruction.text).split('[').second.split(']').first.rsplit('+').second, offset);
  return offset;
}

bool isCopy(const SassInstruction &instruction) {
  const StringRef text = instruction.text;
  const bool moves = llvm::is_contained({"MOV", "UMOV", "R2UR"}, instruction.name()) ||
                     (instruction.name() == "IMAD" && text.contains("RZ, RZ, ") &&
                      !StringRef(instruction.opcode).contains(".X"));
  return moves && instruction.reads.size() == instruction.writes.size() &&
         text.find_first_of("-~[") == StringRef::npos;
}

bool isUniform(Storage storage) {
  return storage >= firstUniformRegister && storage < sassRegisterCount;
}

} // namespace

SassValues::SassValues(const SassFunction &function, const SassFlow &flow,
                       const std::set<unsigned> &spills,
                       llvm::function_ref<const Effect *(StringRef callee)> effectOf)
    : flow(flow) {
  for (const SassInstruction &instruction : function.instructions) {
    Step step{instruction.writes, instruction.reads};
    step.isCall = instruction.name() == "CALL";
    // At a call nvdisasm shows what the ABI allows, and ptxas does not follow it within a program.
    if (const Effect *callee =
            instruction.callee().empty() ? nullptr : effectOf(instruction.callee())) {
      step.writes = callee->writes;
      step.reads = callee->reads;
    } else if (step.isCall && instruction.callee().empty() && !instruction.targets.empty()) {
      step = {}; // It is a jump.
    } else if (instruction.name() == "RET") {
      step.reads.clear();
    } else if (isCopy(instruction)) {
      step.sources = instruction.reads;
    }
    if (instruction.predicated)
      llvm::copy_if(step.writes, std::back_inserter(step.partial),
                    [&](Storage written) { return instruction.liveAbove[written]; });
    if (spills.contains(instruction.offset) &&
        (instruction.name() == "STL" || instruction.name() == "LDL"))
      addSpill(instruction, step);
    steps.push_back(std::move(step));
  }
  writers.resize(sassRegisterCount + slots.size());
  for (const auto [at, step] : llvm::enumerate(steps))
    for (const Storage written : step.writes)
      writers[written].push_back(at);
  findLiveness();
  findEffect();
}

void SassValues::addSpill(const SassInstruction &instruction, Step &step) {
  const unsigned bytes = accessBytes(instruction);
  const bool isStore = instruction.name() == "STL";
  StringRef data = StringRef(instruction.text).rsplit(", ").second;
  unsigned first = 0;
  const bool fromRegister = data.consume_front("R") && !data.consumeInteger(10, first) &&
                            first + bytes / slotBytes < firstUniformRegister;
  for (unsigned word = 0; word * slotBytes < bytes; ++word) {
    const auto [entry, isFirstUse] = slots.try_emplace(frameOffset(instruction) + word * slotBytes,
                                                       sassRegisterCount + slots.size());
    const Storage slot = entry->second;
    accesses.push_back(
        {static_cast<unsigned>(steps.size()), slot, std::min(bytes, slotBytes), isStore});
    (isStore ? step.writes : step.reads).push_back(slot);
    if (!isStore || fromRegister)
      step.sources.push_back(isStore ? first + word : slot);
    // A predicated store can leave an old value only if an earlier one has filled the slot.
    if (isStore && instruction.predicated && !isFirstUse)
      step.partial.push_back(slot);
  }
}

llvm::BitVector
SassValues::scan(unsigned block, unsigned first,
                 llvm::function_ref<void(unsigned, const llvm::BitVector &)> visit) const {
  llvm::BitVector live = liveOut[block];
  for (unsigned at = flow.blocks[block].end; at-- > first;) {
    const Step &step = steps[at];
    for (const Storage written : step.writes)
      if (!llvm::is_contained(step.partial, written))
        live.reset(written);
    if (visit && step.isCall)
      visit(at, live);
    for (const Storage read : step.reads)
      live.set(read);
    if (visit && !step.isCall)
      visit(at, live);
  }
  return live;
}

void SassValues::findLiveness() {
  liveOut.assign(flow.blocks.size(), llvm::BitVector(writers.size()));
  std::set<unsigned, std::greater<>> pending;
  for (unsigned block = 0; block < flow.blocks.size(); ++block)
    pending.insert(block);
  while (!pending.empty()) {
    const unsigned block = pending.extract(pending.begin()).value();
    const llvm::BitVector liveIn = scan(block, flow.blocks[block].begin, nullptr);
    for (const unsigned predecessor : flow.blocks[block].predecessors)
      if (liveIn.test(liveOut[predecessor])) {
        liveOut[predecessor] |= liveIn;
        pending.insert(predecessor);
      }
  }
  counts.resize(steps.size());
  for (unsigned block = 0; block < flow.blocks.size(); ++block)
    scan(block, flow.blocks[block].begin, [&](unsigned at, const llvm::BitVector &live) {
      unsigned uniform = 0;
      for (int storage = live.find_first_in(0, sassRegisterCount); storage >= 0;
           storage = live.find_first_in(storage + 1, sassRegisterCount))
        ++(isUniform(storage) ? uniform : counts[at].registers);
      counts[at].slots = live.count() - counts[at].registers - uniform;
    });
}

void SassValues::findEffect() {
  constexpr Storage stackPointer = 1;
  if (steps.empty())
    return;
  // A register that is saved on entry is restored too, so the caller sees no change.
  std::set<Storage> saved;
  for (const SlotAccess &access : accesses)
    if (const SassDefinitions from = access.isStore ? definitionsOf(access) : SassDefinitions();
        from.size() == 1 && from.begin()->instruction == SassDefinition::entry &&
        llvm::any_of(writers[from.begin()->storage], [&](unsigned writer) {
          return follow({{writer, from.begin()->storage}}) == from;
        }))
      saved.insert(from.begin()->storage);
  const llvm::BitVector liveIn = scan(0, 0, nullptr);
  for (Storage storage = 0; storage < sassRegisterCount; ++storage) {
    if (saved.contains(storage) || storage == stackPointer)
      continue;
    if (liveIn.test(storage))
      effect.reads.push_back(storage);
    if (!writers[storage].empty())
      effect.writes.push_back(storage);
  }
}

std::vector<Storage> SassValues::liveAt(unsigned instruction) const {
  std::vector<Storage> found;
  scan(flow.blockOf[instruction], instruction, [&](unsigned at, const llvm::BitVector &live) {
    if (at == instruction)
      llvm::copy_if(live.set_bits(), std::back_inserter(found), std::not_fn(isUniform));
  });
  return found;
}

bool SassValues::addWriters(Storage storage, unsigned begin, unsigned end,
                            std::vector<unsigned> &found) const {
  const std::vector<unsigned> &all = writers[storage];
  for (auto at = llvm::lower_bound(all, end); at != all.begin() && at[-1] >= begin; --at) {
    found.push_back(at[-1]);
    if (!llvm::is_contained(steps[at[-1]].partial, storage))
      return true;
  }
  return false;
}

std::vector<unsigned> SassValues::writersBefore(unsigned instruction, Storage storage) const {
  const unsigned home = flow.blockOf[instruction];
  std::vector<unsigned> found;
  if (addWriters(storage, flow.blocks[home].begin, instruction, found))
    return found;
  const auto [entry, added] = reachingBlock.try_emplace({home, storage});
  llvm::BitVector seen(flow.blocks.size());
  for (std::vector<unsigned> pending(added ? 1 : 0, home); !pending.empty();) {
    const unsigned block = pending.back();
    pending.pop_back();
    if (block == 0)
      entry->second.push_back(SassDefinition::entry);
    for (const unsigned earlier : flow.blocks[block].predecessors) {
      if (!seen.test(earlier) &&
          !addWriters(storage, flow.blocks[earlier].begin, flow.blocks[earlier].end, entry->second))
        pending.push_back(earlier);
      seen.set(earlier);
    }
  }
  llvm::append_range(found, entry->second);
  return found;
}

SassDefinitions SassValues::follow(std::vector<SassDefinition> pending) const {
  constexpr size_t mostSteps = 256;
  SassDefinitions seen;
  SassDefinitions found;
  for (size_t at = 0; at < pending.size() && seen.size() < mostSteps; ++at) {
    const SassDefinition write = pending[at];
    if (!seen.insert(write).second)
      continue;
    const Step *step =
        write.instruction == SassDefinition::entry ? nullptr : &steps[write.instruction];
    const size_t position =
        step == nullptr ? 0 : llvm::find(step->writes, write.storage) - step->writes.begin();
    if (step == nullptr || position >= step->sources.size()) {
      found.insert(write);
      continue;
    }
    for (const unsigned writer : writersBefore(write.instruction, step->sources[position]))
      pending.push_back({writer, step->sources[position]});
  }
  return found;
}

SassDefinitions SassValues::definitionsBefore(unsigned instruction, Storage storage) const {
  std::vector<SassDefinition> writes;
  for (const unsigned writer : writersBefore(instruction, storage))
    writes.push_back({writer, storage});
  return follow(std::move(writes));
}

SassDefinitions SassValues::definitionsOf(const SlotAccess &access) const {
  return access.isStore ? follow({{access.instruction, access.slot}})
                        : definitionsBefore(access.instruction, access.slot);
}

std::vector<std::vector<SassValues::SlotAccess>> SassValues::spilledValues() const {
  std::map<SassDefinition, unsigned> stores;
  for (const auto [at, access] : llvm::enumerate(accesses))
    if (access.isStore)
      stores[{access.instruction, access.slot}] = at;
  llvm::IntEqClasses classes(accesses.size());
  for (const auto [at, access] : llvm::enumerate(accesses))
    if (!access.isStore)
      for (const unsigned writer : writersBefore(access.instruction, access.slot))
        if (const auto store = stores.find({writer, access.slot}); store != stores.end())
          classes.join(at, store->second);
  classes.compress();
  std::vector<std::vector<SlotAccess>> values(classes.getNumClasses());
  for (const auto [at, access] : llvm::enumerate(accesses))
    values[classes[at]].push_back(access);
  return values;
}

} // namespace cuspill
