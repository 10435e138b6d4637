#include "pressure/MathCost.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace cuspill {
namespace {

/// The MathMode flag that, when it is off, replaces the float routine with a fast approximation.
using Precision = bool MathMode::*;

struct Routine {
  StringRef name;
  /// What ptxas allocates beyond the registers of a kernel that only loads and stores the argument.
  unsigned floatRegisters;
  unsigned doubleRegisters;
  Precision precision = nullptr;
  /// The routine's range reduction for large arguments uses an array on the stack.
  bool trigonometric = false;
};

constexpr Routine routines[] = {
    {"sin", 13, 16, &MathMode::preciseFunctions, true},
    {"cos", 13, 16, &MathMode::preciseFunctions, true},
    {"tan", 13, 18, &MathMode::preciseFunctions, true},
    {"pow", 8, 22, &MathMode::preciseFunctions},
    {"exp", 2, 8, &MathMode::preciseFunctions},
    {"exp10", 2, 8, &MathMode::preciseFunctions},
    {"log", 3, 12, &MathMode::preciseFunctions},
    {"log2", 3, 12, &MathMode::preciseFunctions},
    {"log10", 3, 12, &MathMode::preciseFunctions},
    {"tanh", 3, 10, &MathMode::preciseFunctions},
    {"sqrt", 5, 12, &MathMode::preciseSqrt},
    {"atan2", 8, 18, &MathMode::preciseDivision},
    {"log1p", 3, 14},
    {"expm1", 3, 8},
    {"asin", 3, 10},
    {"acos", 3, 10},
    {"atan", 3, 10},
    {"sinh", 4, 12},
    {"cosh", 3, 8},
    {"asinh", 5, 16},
    {"acosh", 5, 16},
    {"atanh", 4, 16},
    {"sinpi", 4, 10},
    {"cospi", 4, 10},
    {"cbrt", 3, 10},
    {"hypot", 6, 12},
    {"fmod", 6, 12},
    {"erf", 4, 10},
    {"erfc", 4, 14},
    {"erfinv", 3, 14},
    {"normcdf", 5, 16},
    {"lgamma", 8, 22},
    {"tgamma", 8, 22},
};

constexpr unsigned floatDivisionRegisters = 8;
constexpr unsigned doubleDivisionRegisters = 14;
constexpr unsigned wideDivisionRegisters = 12;
constexpr unsigned floatReductionBytes = 32;
constexpr unsigned doubleReductionBytes = 40;

const Routine *findRoutine(StringRef symbol) {
  if (symbol.consume_front("__nv_"))
    for (const Routine &routine : routines)
      if (StringRef suffix = symbol;
          suffix.consume_front(routine.name) && (suffix.empty() || suffix == "f"))
        return &routine;
  return nullptr;
}

std::optional<MathCost> callCost(const llvm::CallInst &call, const MathMode &mode) {
  const llvm::Function *callee = call.getCalledFunction();
  const Routine *routine = callee ? findRoutine(callee->getName()) : nullptr;
  if (routine == nullptr || llvm::all_of(call.args(), llvm::IsaPred<llvm::Constant>))
    return std::nullopt;
  if (call.getType()->isDoubleTy())
    return MathCost{routine->name.str(), routine->doubleRegisters,
                    routine->trigonometric ? doubleReductionBytes : 0};
  if (routine->precision != nullptr && !(mode.*routine->precision))
    return std::nullopt;
  return MathCost{(routine->name + "f").str(), routine->floatRegisters,
                  routine->trigonometric ? floatReductionBytes : 0};
}

} // namespace

bool isCostedByTable(StringRef symbol) { return findRoutine(symbol) != nullptr; }

std::optional<MathCost> mathCostOf(const llvm::Instruction &instruction, const MathMode &mode) {
  if (const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction))
    return callCost(*call, mode);
  const llvm::Type *type = instruction.getType();
  if (instruction.getOpcode() == llvm::Instruction::FDiv) {
    if (type->isDoubleTy())
      return MathCost{"double division", doubleDivisionRegisters};
    if (mode.preciseDivision)
      return MathCost{"division", floatDivisionRegisters};
  }
  if (instruction.isIntDivRem() && type->isIntegerTy(64) &&
      !llvm::isa<llvm::Constant>(instruction.getOperand(1)))
    return MathCost{"64-bit division", wideDivisionRegisters, 0, CauseKind::WideIndex};
  return std::nullopt;
}

} // namespace cuspill
