#pragma once

#include "gpu/Architecture.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace cuspill {

/// ptxas trades registers for instructions, so a kernel has several pressures.
enum class Schedule : uint8_t {
  /// Short of registers: addresses and other cheap integer results are recomputed at each use.
  Tight,
  /// The same where ptxas makes no use of the uniform registers.
  Recomputing,
  /// With room to spare: whatever the optimiser has hoisted stays where it is.
  Eager,
};

using Values = llvm::DenseSet<const llvm::Value *>;

/// The instructions whose result is the same in all threads of a warp, and known to be.
Values uniformValuesOf(llvm::Function &function);

/// Says for each value of a function which value's registers keep it available, and how many.
class Holders {
public:
  Holders(const llvm::Function &function, const Values &uniform, const Architecture &arch,
          Schedule schedule);

  /// The value itself, the one from which it is recomputed, or null if it needs no register: a
  /// constant, a kernel parameter, an operand in a constant bank or a uniform register.
  const llvm::Value *of(const llvm::Value *value) const { return holders.lookup(value); }

  /// Whether it is recomputed or folded where it is used, so that its operands are not read here.
  bool isDeferred(const llvm::Instruction &instruction) const {
    return deferred.contains(&instruction);
  }

private:
  void classify(const llvm::Instruction &instruction, bool uniform);

  const Architecture &arch;
  Schedule schedule;
  llvm::DenseMap<const llvm::Value *, const llvm::Value *> holders;
  llvm::DenseSet<const llvm::Instruction *> deferred;
};

/// The 32-bit registers that the value fills. Predicates have a file of their own.
unsigned registersFor(const llvm::Value &value, const llvm::DataLayout &layout);

} // namespace cuspill
