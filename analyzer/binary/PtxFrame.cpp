#include "binary/PtxFrame.h"

#include "model/KernelName.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace cuspill {
namespace {

bool isFramePointer(StringRef operand) { return operand == "%SP" || operand == "%SPL"; }

/// What a register's value derives from.
struct Provenance {
  /// The offsets of the slots that it may point into.
  std::set<unsigned> slots;
  /// The address has a run-time offset.
  bool indexed = false;
  /// A select, a branch or a loop chooses the address from among several.
  bool chosen = false;
  /// The kernel parameter, from 1, that it points to or was loaded from.
  unsigned parameter = 0;
  /// It comes from the table of 2/pi that trigonometric argument reduction reads.
  bool reductionTable = false;

  bool operator==(const Provenance &) const = default;
};

class FrameReader {
public:
  explicit FrameReader(const PtxFrameInput &input) : input(input) {
    for (const PtxInstruction &instruction : input.instructions)
      code.push_back(decode(instruction));
    for (const DecodedPtx &instruction : code)
      if (!instruction.operands.empty() && instruction.address != 0U)
        ++definitions[instruction.operands.front()];
  }

  std::vector<FrameSlot> read() {
    findSlots();
    // Several passes are needed because a loop-carried register is defined after its first use.
    constexpr unsigned mostPasses = 4;
    for (unsigned pass = 0; pass < mostPasses && std::exchange(changed, false); ++pass)
      for (const DecodedPtx &instruction : code)
        propagate(instruction);
    for (const DecodedPtx &instruction : code) {
      if (!instruction.source->origin->empty())
        lastOrigin = instruction.source->origin;
      observe(instruction);
    }

    std::vector<FrameSlot> frame;
    for (auto &[offset, slot] : slots) {
      keepDistinctLines(slot.uses);
      keepDistinctLines(slot.indexedAt);
      if (slot.reason == MemoryReason::RunTimeIndex && slot.indexedAt.empty() &&
          unplaced.contains(offset))
        slot.indexedAt = {innermostInProject(*unplaced[offset])};
      if (slot.reason == MemoryReason::RunTimeIndex && !slot.indexedAt.empty()) {
        slot.forcedAt = slot.indexedAt.front();
        if (const InlineChain *origin = indexOrigins[{offset, slot.forcedAt}];
            origin && input.libraryCallOf)
          slot.callee = input.libraryCallOf(*origin);
      }
      frame.push_back(std::move(slot));
    }
    return frame;
  }

private:
  /// `add.u64 %rd1, %SPL, 32` takes the address of an object.
  static std::optional<unsigned> objectOffset(const DecodedPtx &instruction) {
    unsigned offset = 0;
    if (instruction.is("add") && instruction.operands.size() == 3 &&
        isFramePointer(instruction.operands[1]) &&
        llvm::to_integer(instruction.operands[2], offset, 10))
      return offset;
    return std::nullopt;
  }

  void findSlots() {
    slots[0];
    for (const DecodedPtx &instruction : code)
      if (const auto offset = objectOffset(instruction); offset && *offset < input.bytes)
        slots[*offset];
    unsigned end = input.bytes;
    for (auto &[offset, slot] : llvm::reverse(slots))
      slot.bytes = std::exchange(end, offset) - offset;
  }

  Provenance provenanceOf(StringRef operand) const {
    if (operand.starts_with("__cudart_i2opi"))
      return {.reductionTable = true};
    unsigned position = 0;
    if (StringRef rest = operand; rest.consume_front(input.symbol) &&
                                  rest.consume_front("_param_") &&
                                  llvm::to_integer(rest, position, 10))
      return {.parameter = position + 1};
    return registers.lookup(operand);
  }

  Provenance addressOf(const DecodedPtx &instruction) const {
    const StringRef base = instruction.operands[instruction.address.value_or(0)];
    if (isFramePointer(base))
      return {.slots = {std::prev(slots.upper_bound(instruction.addressOffset))->first}};
    return provenanceOf(base);
  }

  void propagate(const DecodedPtx &instruction) {
    if (instruction.is("bra") || instruction.is("ret"))
      justTaken.clear();
    if (instruction.operands.size() < 2)
      return;
    justTaken.erase(instruction.operands[0]);
    if (const auto offset = objectOffset(instruction); offset && slots.contains(*offset)) {
      define(instruction.operands[0], {.slots = {*offset}});
      justTaken[instruction.operands[0]] = *offset;
    } else if (instruction.opcode.starts_with("cvta.to.local") &&
               justTaken.contains(instruction.operands[1])) {
      define(instruction.operands[0], {.slots = {justTaken[instruction.operands[1]]}});
    } else if (instruction.is("ld") && instruction.address) {
      const Provenance address = addressOf(instruction);
      const bool fromParameter = instruction.opcode.contains(".param");
      for (const StringRef result :
           llvm::ArrayRef(instruction.operands).take_front(*instruction.address))
        define(result, {.parameter = fromParameter ? address.parameter : 0,
                        .reductionTable = address.reductionTable});
    } else if (llvm::is_contained(
                   {"add", "sub", "mad", "or", "mov", "cvta", "cvt", "selp", "mul", "shr", "and"},
                   instruction.opcode.split('.').first) &&
               !instruction.opcode.contains(".f")) {
      define(instruction.operands[0], combine(instruction));
    }
  }

  Provenance combine(const DecodedPtx &instruction) const {
    Provenance result;
    unsigned variables = 0;
    for (const StringRef operand : llvm::drop_begin(instruction.operands)) {
      const Provenance source = provenanceOf(operand);
      variables += operand.starts_with("%") ? 1 : 0;
      result.slots.insert(source.slots.begin(), source.slots.end());
      result.indexed |= source.indexed;
      result.chosen |= source.chosen;
      result.parameter = std::max(result.parameter, source.parameter);
      result.reductionTable |= source.reductionTable;
    }
    if (!result.slots.empty() && variables > 1)
      (instruction.is("selp") ? result.chosen : result.indexed) = true;
    return result;
  }

  void define(StringRef name, Provenance value) {
    if (value == Provenance{} || !name.starts_with("%"))
      return;
    Provenance &known = registers[name];
    value.slots.insert(known.slots.begin(), known.slots.end());
    value.parameter = std::max(value.parameter, known.parameter);
    value.reductionTable |= known.reductionTable;
    value.indexed |= known.indexed;
    value.chosen |= known.chosen || (!value.slots.empty() && definitions.lookup(name) > 1);
    changed |= value != known;
    known = std::move(value);
  }

  void observe(const DecodedPtx &instruction) {
    if (instruction.is("call")) {
      observeCall(instruction);
      return;
    }
    if (!instruction.address)
      return;
    const auto stored = llvm::ArrayRef(instruction.operands).drop_front(*instruction.address + 1);
    if (instruction.opcode.starts_with("st.param")) {
      for (const StringRef value : stored)
        llvm::append_range(arguments, provenanceOf(value).slots);
      return;
    }
    const Provenance address = addressOf(instruction);
    for (const unsigned offset : address.slots) {
      FrameSlot &slot = slots[offset];
      llvm::append_range(slot.uses, *instruction.source->origin);
      // Only a generic access can use a pointer that may also point outside local memory.
      if (address.chosen && !instruction.opcode.contains(".local")) {
        force(slot, MemoryReason::ChosenAtRunTime, instruction);
      } else if (address.indexed || address.chosen) {
        force(slot, MemoryReason::RunTimeIndex, instruction);
        noteIndex(offset, *instruction.source->origin);
      }
    }
    if (instruction.is("st"))
      for (const StringRef value : stored)
        observeStore(instruction, address, provenanceOf(value));
  }

  /// An access that was moved has no line. The line before it stands in if no other access has one.
  void noteIndex(unsigned offset, const InlineChain &origin) {
    if (lastOrigin == nullptr)
      return;
    if (origin.empty())
      unplaced.try_emplace(offset, lastOrigin);
    else
      slots[offset].indexedAt.push_back(innermostInProject(origin));
    indexOrigins.try_emplace({offset, innermostInProject(*lastOrigin)}, lastOrigin);
  }

  void observeStore(const DecodedPtx &store, const Provenance &address, const Provenance &value) {
    constexpr unsigned widestPadding = 16;
    for (const unsigned offset : value.slots)
      force(slots[offset], MemoryReason::AddressEscapes, store);
    for (const unsigned offset : address.slots) {
      FrameSlot &slot = slots[offset];
      if (value.reductionTable)
        slot.kind = FrameSlot::Kind::MathSlowPath;
      if (value.parameter == 0 || value.parameter > input.parameterBytes.size())
        continue;
      const unsigned bytes = input.parameterBytes[value.parameter - 1];
      if (bytes != 0 && bytes <= slot.bytes && slot.bytes < bytes + widestPadding)
        slot.parameter = value.parameter;
    }
  }

  void observeCall(const DecodedPtx &call) {
    const StringRef callee = calleeOf(call.source->text);
    for (const unsigned offset : std::exchange(arguments, {})) {
      FrameSlot &slot = slots[offset];
      llvm::append_range(slot.uses, *call.source->origin);
      if (callee.starts_with("__internal_"))
        slot.kind = FrameSlot::Kind::MathSlowPath;
      else if (callee != "vprintf")
        force(slot, MemoryReason::PassedToCall, call, callee);
      else if (slot.reason == MemoryReason::Other)
        slot.kind = FrameSlot::Kind::PrintfArguments;
      if (slot.kind == FrameSlot::Kind::PrintfArguments && !slot.forcedAt.known())
        slot.forcedAt = innermostInProject(*call.source->origin);
    }
  }

  /// Keeps a slot's first reason, except that a call overrides an index: the copy that is made for
  /// a call is a loop with an index of its own.
  static void force(FrameSlot &slot, MemoryReason reason, const DecodedPtx &instruction,
                    StringRef callee = "") {
    const Location at = innermostInProject(*instruction.source->origin);
    const bool compilersOwn = slot.forcedAt.column == 0 || slot.forcedAt.library;
    if (slot.reason != MemoryReason::Other && !compilersOwn &&
        (reason != MemoryReason::PassedToCall || slot.reason == reason))
      return;
    slot.reason = reason;
    slot.forcedAt = at;
    slot.callee = callee.starts_with("%") ? "" : KernelName::ofSymbol(callee).name;
    if (slot.kind == FrameSlot::Kind::PrintfArguments) // they share the slot in turn
      slot.kind = FrameSlot::Kind::Variable;
  }

  const PtxFrameInput &input;
  std::vector<DecodedPtx> code;
  std::map<unsigned, FrameSlot> slots;
  llvm::StringMap<Provenance> registers;
  llvm::StringMap<unsigned> definitions;
  /// The registers that have held an object's address since the last branch, whatever they may hold
  /// later.
  llvm::StringMap<unsigned> justTaken;
  /// The slots whose addresses have been stored in the parameters of the next call.
  std::vector<unsigned> arguments;
  /// The origin of the last instruction that has one.
  const InlineChain *lastOrigin = nullptr;
  /// By a slot's offset.
  std::map<unsigned, const InlineChain *> unplaced;
  std::map<std::pair<unsigned, Location>, const InlineChain *> indexOrigins;
  bool changed = true;
};

} // namespace

std::vector<FrameSlot> readFrame(const PtxFrameInput &input) {
  if (input.bytes == 0)
    return {};
  if (input.symbol.starts_with("__internal_"))
    return {{.kind = FrameSlot::Kind::MathSlowPath, .bytes = input.bytes}};
  return FrameReader(input).read();
}

} // namespace cuspill
