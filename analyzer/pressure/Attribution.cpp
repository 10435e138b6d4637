#include "pressure/Attribution.h"

#include "model/KernelName.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace cuspill {
namespace {

/// The most values that one walk over operands or users visits.
constexpr size_t maxSearchedValues = 32;

/// Identifies a source loop by its start, so that all inlined copies of it have the same key.
using LoopKey = std::tuple<const llvm::DISubprogram *, unsigned, unsigned>;

LoopKey keyOf(const llvm::DILocation &start) {
  return {start.getScope()->getSubprogram(), start.getLine(), start.getColumn()};
}

/// Where the value is computed. A phi has no line, so it takes that of its last incoming value.
const llvm::DILocation *originOf(const llvm::Value &value) {
  llvm::SetVector<const llvm::Value *> pending;
  pending.insert(&value);
  for (size_t at = 0; at < pending.size() && at < maxSearchedValues; ++at) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(pending[at]);
    if (instruction == nullptr)
      continue;
    const llvm::DILocation *location = instruction->getDebugLoc().get();
    if (!llvm::isa<llvm::PHINode>(instruction) && location != nullptr && location->getLine() != 0)
      return location;
    pending.insert_range(llvm::reverse(instruction->operands()));
  }
  return nullptr;
}

/// Whether a 64-bit value is an address or is used to compute one, unlike a hash or a counter.
bool addressesMemory(const llvm::Value &value) {
  llvm::SetVector<const llvm::Value *> pending;
  pending.insert(&value);
  for (size_t at = 0; at < pending.size() && at < maxSearchedValues; ++at) {
    if (pending[at]->getType()->isPointerTy())
      return true;
    for (const llvm::User *user : pending[at]->users())
      if (llvm::isa<llvm::GetElementPtrInst, llvm::IntToPtrInst, llvm::PHINode, llvm::SelectInst>(
              user) ||
          (llvm::isa<llvm::BinaryOperator>(user) && user->getType()->isIntegerTy(64)))
        pending.insert(user);
  }
  return false;
}

class Attribution {
public:
  Attribution(const PressurePoint &peak, SourceIndex &source) : peak(peak), source(source) {
    for (const llvm::Instruction &instruction : llvm::instructions(*peak.at->getFunction())) {
      for (const llvm::DbgVariableRecord &record :
           llvm::filterDbgVars(instruction.getDbgRecordRange()))
        recordOwner(record);
      if (const auto *start = startOfLoop(instruction.getMetadata(llvm::LLVMContext::MD_loop)))
        remainingLoops.insert(keyOf(*start));
    }
  }

  std::vector<Cause> causes() {
    for (const LiveValue &live : peak.live) {
      const SourceVariable *variable = variableOf(*live.value);
      if (variable != nullptr && variable->aggregate) {
        addArray(live, *variable);
        acrossLoop[variable->location] += live.acrossLoop ? live.registers : 0;
      }
      if (live.registers == 2 && live.value->getType()->isIntOrPtrTy() &&
          addressesMemory(*live.value))
        addWide(live, variable);
      if (variable == nullptr && isWidenedFloat(*live.value))
        add({.kind = CauseKind::PreciseMath,
             .location = source.userLocation(originOf(*live.value)),
             .subject = "arithmetic",
             .registers = 1,
             .accidentalDouble = true});
    }
    addUnrolledLoops();
    addRoutine();
    // addArray() counts live bytes, and a cause reports live elements.
    for (Cause &cause : found)
      if (cause.kind == CauseKind::LocalArray) {
        cause.count = cause.total == 0
                          ? 0
                          : std::min(cause.total, cause.count / elementBytes[cause.location]);
        cause.acrossLoop = 2 * acrossLoop[cause.location] > cause.registers;
      }
    return std::move(found);
  }

  void addLive(std::vector<LiveVariable> &variables) const {
    for (const LiveValue &live : peak.live) {
      const SourceVariable *variable = variableOf(*live.value);
      LiveVariable named{variable ? variable->name : "",
                         variable ? variable->location
                                  : source.userLocation(originOf(*live.value))};
      named.location.column = variable ? named.location.column : 0;
      auto same = llvm::find_if(variables, [&](const LiveVariable &other) {
        return other.name == named.name && other.location == named.location;
      });
      (same == variables.end() ? variables.emplace_back(std::move(named)) : *same).registers +=
          live.registers;
    }
  }

private:
  /// If several variables have the same value, it is attributed to one in user code before one in a
  /// library, and then to the largest.
  void recordOwner(const llvm::DbgVariableRecord &record) {
    const SourceVariable *variable = source.variable(record.getVariable());
    if (variable == nullptr || !record.isDbgValue() || record.getNumVariableLocationOps() != 1)
      return;
    const auto rank = [](const SourceVariable *v) {
      return std::pair(!v->location.library, v->bytes);
    };
    const SourceVariable *&owner = owners[record.getVariableLocationOp(0)];
    if (owner == nullptr || rank(variable) > rank(owner))
      owner = variable;
  }

  /// A phi, or a vector whose elements are extracted, may have no debug record. Its users or its
  /// incoming values then give the variable.
  const SourceVariable *variableOf(const llvm::Value &value) const {
    if (const SourceVariable *owner = owners.lookup(&value))
      return owner;
    for (const llvm::User *user : value.users())
      if (llvm::isa<llvm::PHINode, llvm::ExtractElementInst, llvm::ExtractValueInst,
                    llvm::BitCastInst>(user))
        if (const SourceVariable *owner = owners.lookup(user))
          return owner;
    if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(&value))
      for (const llvm::Value *incoming : phi->incoming_values())
        if (llvm::isa<llvm::Instruction>(incoming) && owners.contains(incoming))
          return owners.lookup(incoming);
    return nullptr;
  }

  /// Whether the value is a double only because a literal or an overload has widened a float.
  bool isWidenedFloat(const llvm::Value &value) const {
    if (!value.getType()->isDoubleTy())
      return false;
    bool widened = false;
    llvm::SetVector<const llvm::Value *> pending;
    pending.insert(&value);
    for (size_t at = 0; at < pending.size(); ++at) {
      const llvm::Value *operand = pending[at];
      if (llvm::isa<llvm::Constant>(operand) || !operand->getType()->isDoubleTy())
        continue;
      if (at >= maxSearchedValues || owners.contains(operand) ||
          llvm::isa<llvm::Argument, llvm::LoadInst, llvm::PHINode>(operand))
        return false;
      widened |= llvm::isa<llvm::FPExtInst>(operand);
      pending.insert_range(llvm::cast<llvm::User>(operand)->operand_values());
    }
    return widened;
  }

  void addArray(const LiveValue &live, const SourceVariable &variable) {
    const llvm::DataLayout &layout = peak.at->getDataLayout();
    elementBytes[variable.location] =
        std::max(variable.bytes / std::max(variable.elements, 1U), 1U);
    add({.kind = CauseKind::LocalArray,
         .location = variable.location,
         .subject = variable.name,
         .registers = live.registers,
         .count = static_cast<unsigned>(layout.getTypeStoreSize(live.value->getType())),
         .total = variable.elements});
  }

  /// The width costs one register, since a 32-bit index would need the other one too.
  void addWide(const LiveValue &live, const SourceVariable *variable) {
    add({.kind = CauseKind::WideIndex,
         .location = variable ? variable->location : source.userLocation(originOf(*live.value)),
         .subject = variable ? variable->name : "",
         .registers = 1,
         .count = 1});
  }

  /// Several live values with the same debug location are copies that unrolling has made.
  void addUnrolledLoops() {
    struct Copies {
      unsigned count = 0;
      unsigned registers = 0;
    };
    llvm::MapVector<const llvm::DILocation *, Copies> byOrigin;
    for (const LiveValue &live : peak.live)
      if (const llvm::DILocation *origin = originOf(*live.value)) {
        ++byOrigin[origin].count;
        byOrigin[origin].registers += live.registers;
      }
    for (const auto &[origin, copies] : byOrigin)
      if (const SourceLoop *loop = copies.count > 1 ? unrolledLoopAround(origin) : nullptr)
        add({.kind = CauseKind::UnrolledLoop,
             .location = source.locate(loop->start),
             .registers = copies.registers,
             .count = copies.count});
  }

  /// The outermost fully unrolled loop around the origin, or else one that a pragma has partially
  /// unrolled.
  const SourceLoop *unrolledLoopAround(const llvm::DILocation *origin) const {
    const SourceLoop *unrolled = nullptr;
    for (const SourceLoop *loop : source.loopsAround(origin)) {
      if (remainingLoops.contains(keyOf(*loop->start)))
        return unrolled == nullptr && loop->pragma ? loop : unrolled;
      unrolled = loop;
    }
    return unrolled;
  }

  void addRoutine() {
    const Location at = source.userLocation(peak.at->getDebugLoc().get());
    if (peak.math) {
      add({.kind = peak.math->cause,
           .location = at,
           .subject = peak.math->name,
           .registers = peak.registers - std::min(peak.registers, peak.withoutMath),
           .accidentalDouble = isWidenedFloat(*peak.at)});
    } else if (peak.callee != nullptr) {
      // The call costs the smaller side: inlined, the callee's values and the caller's could have
      // been scheduled to share registers.
      const unsigned across = peak.registers - peak.callee->registers;
      add({.kind = CauseKind::OutOfLineCall,
           .location = at,
           .subject = KernelName::ofSymbol(outOfLineCallee(*peak.at)->getName()).name,
           .registers = std::min(across, peak.callee->registers)});
    }
  }

  void add(const Cause &cause) {
    const auto same = llvm::find_if(found, [&](const Cause &other) {
      return other.kind == cause.kind && other.location == cause.location &&
             other.subject == cause.subject;
    });
    if (same == found.end()) {
      found.push_back(cause);
      return;
    }
    same->registers += cause.registers;
    same->count += cause.count;
  }

  const PressurePoint &peak;
  SourceIndex &source;
  llvm::DenseMap<const llvm::Value *, const SourceVariable *> owners;
  std::set<LoopKey> remainingLoops;
  std::map<Location, unsigned> elementBytes;
  std::map<Location, unsigned> acrossLoop;
  std::vector<Cause> found;
};

} // namespace

void attributePeak(const PressurePoint &peak, SourceIndex &source, bool detailed,
                   Estimate &estimate) {
  for (const PressurePoint *point = &peak; point != nullptr && point->at != nullptr;
       point = point->callee) {
    estimate.peak = source.userLocation(point->at->getDebugLoc().get());
    estimate.peakLoop = source.locate(startOfLoop(point->loop));
    Attribution attribution(*point, source);
    llvm::append_range(estimate.causes, attribution.causes());
    if (detailed)
      attribution.addLive(estimate.profile.live);
  }
  std::ranges::sort(estimate.profile.live, [](const LiveVariable &a, const LiveVariable &b) {
    return std::tie(b.registers, a.location, a.name) < std::tie(a.registers, b.location, b.name);
  });
  llvm::erase_if(estimate.causes, [](const Cause &cause) {
    return cause.registers == 0 || !cause.location.known();
  });
  std::ranges::sort(estimate.causes, [](const Cause &a, const Cause &b) {
    return std::tie(b.registers, a.kind, a.location, a.subject) <
           std::tie(a.registers, b.kind, b.location, b.subject);
  });
}

} // namespace cuspill
