#include "pressure/Profiler.h"

#include "model/KernelName.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace cuspill {
namespace {

/// A 128-bit load or a matrix operand needs a quad: four consecutive, aligned registers.
constexpr unsigned quad = 4;

/// Identifies the quad that a vector load or a matrix operation puts the value in, by a base and an
/// index. The base is null if the value is in no quad.
std::pair<const llvm::Value *, int64_t> quadOf(const llvm::Value &value) {
  if (const auto *part = llvm::dyn_cast<llvm::ExtractValueInst>(&value);
      part != nullptr && registersFor(*part->getAggregateOperand(), part->getDataLayout()) >= quad)
    return {part->getAggregateOperand(), part->getIndices().front() / quad};
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(&value);
  if (load == nullptr)
    return {};
  constexpr int64_t quadBytes = 16;
  const auto alignedAddressOf = [](const llvm::LoadInst &each) {
    llvm::APInt offset(each.getDataLayout().getIndexTypeSizeInBits(each.getPointerOperandType()),
                       0);
    const llvm::Value *base = each.getPointerOperand()->stripAndAccumulateConstantOffsets(
        each.getDataLayout(), offset, true);
    return std::pair(base, llvm::divideFloorSigned(offset.getSExtValue(), quadBytes));
  };
  constexpr unsigned maxDistance = 16;
  const llvm::Instruction *earlier = load;
  for (unsigned steps = 0; earlier != nullptr && steps < maxDistance;
       ++steps, earlier = earlier->getPrevNode())
    if (const auto *first = llvm::dyn_cast<llvm::LoadInst>(earlier);
        first && first->getAlign().value() >= quadBytes &&
        alignedAddressOf(*first) == alignedAddressOf(*load))
      return alignedAddressOf(*load);
  return {};
}

/// The registers that alignment leaves unused. The stack pointer leaves a gap of three, and a
/// partly live quad leaves the rest of its four. Only values that are in no quad can fill those
/// gaps.
unsigned alignmentLoss(const PressurePoint &peak) {
  std::map<std::pair<const llvm::Value *, int64_t>, unsigned> quads;
  for (const LiveValue &live : peak.live)
    quads[live.registers >= quad ? std::pair(live.value, int64_t{0}) : quadOf(*live.value)] +=
        live.registers;
  const auto loose = quads.extract({nullptr, 0});
  unsigned gaps = quads.empty() ? 0 : quad - 1;
  for (const unsigned registers : llvm::make_second_range(quads))
    gaps += llvm::offsetToAlignment(registers, llvm::Align(quad));
  return gaps - std::min(gaps, loose ? loose.mapped() : 0);
}

class Profiler {
public:
  Profiler(PressureAnalysis &pressure, SourceIndex &source, const MathMode &math)
      : pressure(pressure), source(source), math(math) {}

  /// `callerRegisters` are live across the calls that lead here, and `depth` loops surround them.
  void add(llvm::Function &function, unsigned callerRegisters, unsigned depth) {
    if (!seen.insert(&function).second)
      return;
    for (const auto &[instruction, registers] : pressure.of(function, RematPolicy::Full).trace) {
      const llvm::DILocation *location = instruction->getDebugLoc().get();
      for (const llvm::DILocation *at = location; at != nullptr; at = at->getInlinedAt())
        addLine(at, callerRegisters + registers, depth);
      if (const auto cost = mathCostOf(*instruction, math)) {
        addRoutine({cost->cause, source.userLocation(location), cost->name, cost->registers});
      } else if (llvm::Function *callee = outOfLineCallee(*instruction)) {
        const unsigned inside = pressure.of(*callee, RematPolicy::Full).peak.registers;
        addRoutine({CauseKind::OutOfLineCall, source.userLocation(location),
                    KernelName::ofSymbol(callee->getName()).name, inside});
        add(*callee, callerRegisters + registers - std::min(registers, inside),
            depth + source.loopsAround(location).size());
      }
    }
  }

  std::map<Location, LinePressure> lines;
  std::vector<Cause> routines;

private:
  void addLine(const llvm::DILocation *at, unsigned registers, unsigned depth) {
    Location place = source.locate(at);
    place.column = 0;
    if (!place.known())
      return;
    LinePressure &line = lines[place];
    line = {place, std::max(line.registers, registers),
            std::max<unsigned>(line.loopDepth, depth + source.loopsAround(at).size())};
  }

  void addRoutine(const Cause &routine) {
    if (routine.location.known() && !llvm::is_contained(routines, routine))
      routines.push_back(routine);
  }

  PressureAnalysis &pressure;
  SourceIndex &source;
  const MathMode &math;
  ValueSet seen;
};

} // namespace

void addProfile(llvm::Function &kernel, PressureAnalysis &pressure, SourceIndex &source,
                const MathMode &math, Profile &profile) {
  Profiler profiler(pressure, source, math);
  profiler.add(kernel, 0, 0);
  llvm::append_range(profile.lines, llvm::make_second_range(profiler.lines));
  profile.routines = std::move(profiler.routines);
  std::ranges::sort(profile.routines, [](const Cause &a, const Cause &b) {
    return std::tie(b.registers, a.location, a.subject) <
           std::tie(a.registers, b.location, b.subject);
  });
  profile.alignmentRegisters = alignmentLoss(pressure.of(kernel, RematPolicy::Full).peak);
}

} // namespace cuspill
