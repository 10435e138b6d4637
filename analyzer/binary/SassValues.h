// Liveness and reaching definitions over a SASS function's registers and spill slots, which it
// treats alike. Start at SassValues.
#pragma once

#include "binary/SassFlow.h"

#include <llvm/ADT/BitVector.h>

#include <map>
#include <set>

namespace cuspill {

/// A register by its number, or from sassRegisterCount on, a 32-bit spill slot.
using Storage = unsigned;

/// A write that is not a copy: an instruction, and which of its results.
struct SassDefinition {
  /// The value of `instruction` for a register that the function receives from its caller.
  static constexpr unsigned entry = ~0U;

  unsigned instruction = entry;
  Storage storage = 0;

  auto operator<=>(const SassDefinition &) const = default;
};
using SassDefinitions = std::set<SassDefinition>;

class SassValues {
public:
  /// The part of a spill store or load that moves one slot.
  struct SlotAccess {
    unsigned instruction = 0;
    Storage slot = 0;
    unsigned bytes = 0;
    bool isStore = false;
  };
  /// What a call of this function does to its caller's registers.
  struct Effect {
    llvm::SmallVector<unsigned, 4> writes;
    llvm::SmallVector<unsigned, 4> reads;
  };
  struct Count {
    unsigned registers = 0;
    unsigned slots = 0;
  };

  /// `spills` has the offsets of the spill instructions. `effectOf` is asked about each callee, and
  /// returns null for one that is not known.
  SassValues(const SassFunction &function, const SassFlow &flow, const std::set<unsigned> &spills,
             llvm::function_ref<const Effect *(StringRef callee)> effectOf);

  /// The accesses, grouped so that each group moves one value: a load is with the stores that reach
  /// it. ptxas gives a slot to several values in turn.
  std::vector<std::vector<SlotAccess>> spilledValues() const;

  /// Where the value comes from that the storage holds before the instruction runs. It looks
  /// through copies, spills and reloads.
  SassDefinitions definitionsBefore(unsigned instruction, Storage storage) const;
  /// The same for the value that an access moves.
  SassDefinitions definitionsOf(const SlotAccess &access) const;

  /// Without the uniform registers. For a call, only what is live across it.
  std::vector<Storage> liveAt(unsigned instruction) const;

  /// The size of liveAt() for each instruction.
  std::vector<Count> counts;
  Effect effect;

private:
  struct Step {
    llvm::SmallVector<Storage, 4> writes;
    llvm::SmallVector<Storage, 4> reads;
    /// For a copy, the source of each write.
    llvm::SmallVector<Storage, 4> sources;
    /// The writes that may leave the old value in place, since they are predicated.
    llvm::SmallVector<Storage, 4> partial;
    bool isCall = false;
  };

  void addSpill(const SassInstruction &instruction, Step &step);
  void findLiveness();
  void findEffect();
  /// Calls `visit` with what is live at each of the block's instructions, from the last to `first`.
  /// It returns what is live before `first`.
  llvm::BitVector scan(unsigned block, unsigned first,
                       llvm::function_ref<void(unsigned, const llvm::BitVector &)> visit) const;
  /// The instructions whose writes of the storage reach this one.
  std::vector<unsigned> writersBefore(unsigned instruction, Storage storage) const;
  /// Adds the writes in [begin, end) that reach `end`, and returns whether one always runs.
  bool addWriters(Storage storage, unsigned begin, unsigned end,
                  std::vector<unsigned> &found) const;
  /// Follows each write of a storage back through copies.
  SassDefinitions follow(std::vector<SassDefinition> pending) const;

  const SassFlow &flow;
  std::vector<Step> steps;
  std::vector<SlotAccess> accesses;
  /// From an offset in the frame.
  std::map<unsigned, Storage> slots;
  /// For each storage, the instructions that write it, in order.
  std::vector<std::vector<unsigned>> writers;
  std::vector<llvm::BitVector> liveOut;
  mutable std::map<std::pair<unsigned, Storage>, std::vector<unsigned>> reachingBlock;
};

} // namespace cuspill
