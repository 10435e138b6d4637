#include "pressure/SourceIndex.h"

#include "support/Files.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cuspill {
namespace {

auto positionOf(const llvm::DILocation *location) {
  return std::pair(location->getLine(), location->getColumn());
}

bool isReference(const llvm::DIType *type) {
  return type != nullptr && (type->getTag() == llvm::dwarf::DW_TAG_reference_type ||
                             type->getTag() == llvm::dwarf::DW_TAG_rvalue_reference_type);
}

unsigned elementsOf(const llvm::Type *type) {
  unsigned elements = type->isArrayTy() ? 1 : 0;
  for (; type->isArrayTy(); type = type->getArrayElementType())
    elements *= type->getArrayNumElements();
  return elements;
}

/// The type of the object that a debug record declares.
llvm::Type *declaredType(const llvm::Value *address) {
  if (const auto *local = llvm::dyn_cast_or_null<llvm::AllocaInst>(address))
    return local->getAllocatedType();
  if (const auto *parameter = llvm::dyn_cast_or_null<llvm::Argument>(address))
    return parameter->getPointeeInMemoryValueType();
  return nullptr;
}

} // namespace

SourceIndex::SourceIndex(llvm::Module &module, const PathContext &paths) : paths(paths) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      for (llvm::DbgVariableRecord &record :
           llvm::make_early_inc_range(llvm::filterDbgVars(instruction.getDbgRecordRange())))
        indexVariable(record);
      if (const llvm::MDNode *loop = instruction.getMetadata(llvm::LLVMContext::MD_loop))
        indexLoop(*loop);
    }
}

void SourceIndex::indexVariable(llvm::DbgVariableRecord &declaration) {
  const llvm::DILocalVariable *debug = declaration.getVariable();
  const llvm::Value *address = declaration.isDbgDeclare() ? declaration.getAddress() : nullptr;
  llvm::Type *type = declaredType(address);
  if (type == nullptr || debug->isArtificial() || isReference(debug->getType())) {
    declaration.eraseFromParent();
    return;
  }
  SourceVariable variable{.name = debug->getName().str(),
                          .location = locate(declaration.getDebugLoc().get()),
                          .bytes = static_cast<unsigned>(
                              declaration.getModule()->getDataLayout().getTypeAllocSize(type)),
                          .aggregate = type->isAggregateType(),
                          .elements = elementsOf(type)};
  if (variable.aggregate ? variable.bytes < 4 : variable.location.library) {
    declaration.eraseFromParent();
    return;
  }
  if (variable.aggregate)
    for (const llvm::User *user : address->users())
      if (const auto *use = llvm::dyn_cast<llvm::Instruction>(user);
          use != nullptr && use->getDebugLoc() && !use->isLifetimeStartOrEnd())
        variable.uses.push_back(locate(use->getDebugLoc().get()));
  keepDistinctLines(variable.uses);
  variables[debug] = std::move(variable);
}

void SourceIndex::indexLoop(const llvm::MDNode &metadata) {
  SourceLoop loop;
  for (const llvm::MDOperand &operand : llvm::drop_begin(metadata.operands())) {
    if (const auto *location = llvm::dyn_cast<llvm::DILocation>(operand)) {
      (loop.start ? loop.end : loop.start) = location;
    } else if (const auto *hint = llvm::dyn_cast<llvm::MDNode>(operand);
               hint && hint->getNumOperands() > 0) {
      if (const auto *name = llvm::dyn_cast<llvm::MDString>(hint->getOperand(0)))
        loop.pragma |= name->getString().starts_with("llvm.loop.unroll.") &&
                       !name->getString().ends_with("disable");
    }
  }
  if (loop.end == nullptr)
    return;
  std::vector<SourceLoop> &inFunction = loops[loop.start->getScope()->getSubprogram()];
  // Sorting by descending start puts an inner loop before the loops around it.
  const auto place = llvm::find_if(inFunction, [&](const SourceLoop &other) {
    return positionOf(other.start) <= positionOf(loop.start);
  });
  if (place == inFunction.end() || place->start != loop.start)
    inFunction.insert(place, loop);
}

Location SourceIndex::locate(const llvm::DILocation *location) {
  if (location == nullptr)
    return {};
  const auto [file, added] = files.try_emplace(location->getFile());
  if (added)
    file->second = paths.locate(joinPath(location->getDirectory(), location->getFilename()));
  Location result = file->second;
  result.line = location->getLine();
  result.column = location->getColumn();
  return result;
}

Location SourceIndex::userLocation(const llvm::DILocation *location) {
  for (const llvm::DILocation *at = location; at != nullptr; at = at->getInlinedAt())
    if (Location line = locate(at); line.known() && !line.library)
      return line;
  return locate(location);
}

const SourceVariable *SourceIndex::variable(const llvm::DILocalVariable *variable) const {
  const auto found = variables.find(variable);
  return found == variables.end() ? nullptr : &found->second;
}

std::vector<const SourceLoop *> SourceIndex::loopsAround(const llvm::DILocation *location) const {
  std::vector<const SourceLoop *> around;
  for (const llvm::DILocation *at = location; at != nullptr; at = at->getInlinedAt()) {
    const auto inFunction = loops.find(at->getScope()->getSubprogram());
    if (inFunction == loops.end())
      continue;
    for (const SourceLoop &loop : inFunction->second)
      if (positionOf(loop.start) <= positionOf(at) && positionOf(at) <= positionOf(loop.end))
        around.push_back(&loop);
  }
  return around;
}

const llvm::DILocation *startOfLoop(const llvm::MDNode *loop) {
  if (loop != nullptr)
    for (const llvm::MDOperand &operand : loop->operands())
      if (const auto *location = llvm::dyn_cast<llvm::DILocation>(operand))
        return location;
  return nullptr;
}

} // namespace cuspill
