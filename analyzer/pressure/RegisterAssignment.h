// Maps each IR value to the registers that it occupies. Many values occupy none: ptxas reads them
// from a constant bank or a uniform register, folds them into an addressing mode, or rematerialises
// them at each use. Start at RegisterAssignment::storageOf().
#pragma once

#include "gpu/Architecture.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace cuspill {

/// How much ptxas rematerialises. It recomputes values when registers are scarce, so a kernel has
/// one pressure for each policy.
enum class RematPolicy : uint8_t {
  /// Addresses and other cheap integer results are recomputed at each use, and uniform integers are
  /// kept in uniform registers.
  Full,

  /// Registers are plentiful, so whatever the optimiser has hoisted stays live.
  None,
};

using ValueSet = llvm::DenseSet<const llvm::Value *>;

/// The instructions whose result is provably the same in all threads of a warp.
ValueSet uniformValuesOf(llvm::Function &function);

class RegisterAssignment {
public:
  RegisterAssignment(const llvm::Function &function, const ValueSet &uniform,
                     const Architecture &arch, RematPolicy remat);

  /// The value that must be live for this one to be used: itself, or the one from which it is
  /// rematerialised. It is null if no register is needed, as for a constant, a kernel parameter, or
  /// an operand in a constant bank or a uniform register.
  const llvm::Value *storageOf(const llvm::Value *value) const { return storage.lookup(value); }

  /// Whether the instruction is rematerialised or folded at its uses, so that its operands are read
  /// there and not at its own position.
  bool isDeferred(const llvm::Instruction &instruction) const {
    return deferred.contains(&instruction);
  }

private:
  void classify(const llvm::Instruction &instruction, bool uniform);

  const Architecture &arch;
  RematPolicy remat;
  llvm::DenseMap<const llvm::Value *, const llvm::Value *> storage;
  llvm::DenseSet<const llvm::Instruction *> deferred;
};

/// The number of 32-bit registers that the value fills. A predicate fills none, since predicates
/// have their own register file.
unsigned registersFor(const llvm::Value &value, const llvm::DataLayout &layout);

} // namespace cuspill
