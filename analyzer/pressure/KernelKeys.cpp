#include "pressure/KernelKeys.h"

#include "support/Archive.h"
#include "support/Cache.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace cuspill {
namespace {

size_t rankOf(const Location &line, llvm::ArrayRef<Location> lines) {
  return llvm::lower_bound(lines, Location{line.file, line.line}) - lines.begin();
}

} // namespace

/// Hashes one global value. llvm::StructuralHash would leave out flags, metadata and most
/// constants.
class KernelKeys::Hasher {
public:
  explicit Hasher(KernelKeys &keys) : keys(keys) {}

  Part hash(const llvm::GlobalValue &global) {
    // A string literal's name is left out, since it is numbered by its position in the file.
    text(global.hasPrivateLinkage() ? "" : global.getName());
    type(global.getValueType());
    number(global.getAddressSpace());
    if (const auto *function = llvm::dyn_cast<llvm::Function>(&global))
      body(*function);
    if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global)) {
      number(variable->isConstant() + 2 * variable->isExternallyInitialized());
      number(variable->getAlign().valueOrOne().value());
    }
    if (!llvm::isa<llvm::Function>(global))
      for (const llvm::Value *initialiser : global.operand_values())
        value(initialiser);

    Part part{.references = references.takeVector()};
    for (const Location &place : places)
      part.lines.push_back({place.file, place.line, 0, place.library});
    llvm::sort(part.lines);
    part.lines.erase(llvm::unique(part.lines), part.lines.end());
    for (const Location &place : places)
      number(rankOf(place, part.lines) << 32 | place.column);
    part.digest = digest({bytes});
    return part;
  }

private:
  void number(uint64_t value) { archive::write(bytes, value); }
  void text(StringRef value) { number(llvm::xxh3_64bits(value)); }

  template <class Print> void printed(const void *identity, Print print) {
    const auto [entry, added] = keys.hashes.try_emplace(identity);
    if (added) {
      std::string spelling;
      llvm::raw_string_ostream out(spelling);
      print(out);
      entry->second = llvm::xxh3_64bits(spelling);
    }
    number(entry->second);
  }

  /// Prints a type's layout, since a struct keeps its name when its members change.
  static void spell(const llvm::Type *type, llvm::raw_ostream &out) {
    if (const auto *record = llvm::dyn_cast<llvm::StructType>(type))
      out << (record->isPacked() ? "<{" : "{");
    else if (type->isArrayTy())
      out << "[" << type->getArrayNumElements();
    else if (!type->isFunctionTy())
      out << *type;
    for (const llvm::Type *part : type->subtypes())
      spell(part, out);
    out << "}";
  }

  void type(const llvm::Type *type) {
    printed(type, [&](llvm::raw_ostream &out) { spell(type, out); });
  }

  void attributes(llvm::AttributeList list) {
    printed(list.getRawPointer(), [&](llvm::raw_ostream &out) {
      list.print(out);
      for (const llvm::AttributeSet &set : list)
        for (const llvm::Attribute &attribute : set)
          if (attribute.isTypeAttribute())
            spell(attribute.getValueAsType(), out);
    });
  }

  void place(const llvm::DILocation *location) {
    const auto [entry, added] = nodes.try_emplace(location, nodes.size());
    number(entry->second);
    if (added && location != nullptr && location->getLine() != 0)
      places.push_back(keys.source.locate(location));
  }

  void metadata(const llvm::Metadata *data) {
    if (llvm::isa_and_present<llvm::DILocation>(data)) {
      place(llvm::cast<llvm::DILocation>(data));
      return;
    }
    const auto [entry, added] = nodes.try_emplace(data, nodes.size());
    number(entry->second);
    if (!added || data == nullptr || llvm::isa<llvm::DINode>(data))
      return;
    if (const auto *string = llvm::dyn_cast<llvm::MDString>(data))
      text(string->getString());
    else if (const auto *wrapped = llvm::dyn_cast<llvm::ValueAsMetadata>(data))
      value(wrapped->getValue());
    else if (const auto *node = llvm::dyn_cast<llvm::MDNode>(data))
      for (const llvm::MDOperand &operand : node->operands())
        metadata(operand.get());
  }

  void value(const llvm::Value *value) {
    number(value->getValueID());
    if (const auto local = locals.find(value); local != locals.end()) {
      number(local->second);
    } else if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(value)) {
      references.insert(global);
      number(llvm::find(references, global) - references.begin());
    } else if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(value)) {
      operation(llvm::cast<llvm::User>(*value));
    } else if (const auto *wrapped = llvm::dyn_cast<llvm::MetadataAsValue>(value)) {
      metadata(wrapped->getMetadata());
    } else {
      printed(value, [&](llvm::raw_ostream &out) { value->printAsOperand(out); });
    }
  }

  void operation(const llvm::User &user) {
    number(llvm::Operator::getOpcode(&user) << 8 | user.getRawSubclassOptionalData());
    number(user.getNumOperands());
    type(user.getType());
    if (const auto *address = llvm::dyn_cast<llvm::GEPOperator>(&user))
      type(address->getSourceElementType());
    for (const llvm::Value *operand : user.operand_values())
      value(operand);
  }

  void opcodeDetails(const llvm::Instruction &instruction) {
    number(instruction.isVolatile() + 2 * instruction.isAtomic());
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      attributes(call->getAttributes());
    else if (const auto *comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction))
      number(comparison->getPredicate());
    else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction))
      number(llvm::getLoadStoreAlignment(&instruction).value());
    else if (const auto *local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      type(local->getAllocatedType()), number(local->getAlign().value());
    else if (const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
      number(update->getOperation());
    else if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(&instruction))
      llvm::for_each(phi->blocks(), [&](const llvm::BasicBlock *block) { value(block); });
    else if (const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction))
      llvm::for_each(choice->cases(), [&](const auto &label) { value(label.getCaseValue()); });
    else if (const auto *extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction))
      llvm::for_each(extract->indices(), [&](unsigned index) { number(index); });
    else if (const auto *insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction))
      llvm::for_each(insert->indices(), [&](unsigned index) { number(index); });
    else if (const auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction))
      value(shuffle->getShuffleMaskForBitcode());
  }

  void body(const llvm::Function &function) {
    attributes(function.getAttributes());
    for (const llvm::Argument &argument : function.args())
      locals.try_emplace(&argument, locals.size());
    for (const llvm::BasicBlock &block : function) {
      locals.try_emplace(&block, locals.size());
      for (const llvm::Instruction &instruction : block)
        locals.try_emplace(&instruction, locals.size());
    }
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>> attached;
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      operation(instruction);
      opcodeDetails(instruction);
      instruction.getAllMetadata(attached);
      // Custom metadata kinds are numbered in order of first use, so their numbers are not stable.
      for (const auto &[kind, node] : attached)
        if (kind < llvm::LLVMContext::MD_DIAssignID)
          number(kind), metadata(node);
      for (const llvm::DbgVariableRecord &record :
           llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        text(record.getVariable()->getName());
        place(record.getDebugLoc().get());
      }
    }
  }

  KernelKeys &keys;
  std::string bytes;
  std::vector<Location> places;
  llvm::DenseMap<const llvm::Value *, unsigned> locals;
  llvm::DenseMap<const llvm::Metadata *, unsigned> nodes;
  llvm::SetVector<const llvm::GlobalValue *, std::vector<const llvm::GlobalValue *>> references;
};

KnownKernel KernelKeys::of(const llvm::Function &kernel) {
  llvm::SetVector<const llvm::GlobalValue *> reached;
  reached.insert(&kernel);
  std::set<Location> lines;
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the list
  for (size_t at = 0; at < reached.size(); ++at) {
    const auto [entry, added] = parts.try_emplace(reached[at]);
    if (added)
      entry->second = Hasher(*this).hash(*reached[at]);
    reached.insert_range(entry->second.references);
    lines.insert(entry->second.lines.begin(), entry->second.lines.end());
  }

  KnownKernel known{.lines = {lines.begin(), lines.end()}};
  std::string whole;
  for (const llvm::GlobalValue *global : reached) {
    const Part &part = parts.at(global);
    whole += part.digest;
    for (const llvm::GlobalValue *reference : part.references)
      whole += parts.at(reference).digest;
    for (const Location &line : part.lines)
      whole += pack(rankOf(line, known.lines));
  }
  for (const Location &line : known.lines)
    whole += line.file + (line.library ? "\n" : " ");
  known.key = digest({whole});
  return known;
}

std::optional<Estimate> remapLines(const KnownKernel &known, llvm::ArrayRef<Location> lines) {
  Estimate estimate = known.estimate;
  bool complete = true;
  forEachPart<Location>(estimate, [&](Location &place) {
    const size_t rank = rankOf(place, known.lines);
    if (rank < lines.size() && known.lines[rank].sameLine(place))
      place.line = lines[rank].line;
    else
      complete &= !place.known();
  });
  return complete ? std::optional(std::move(estimate)) : std::nullopt;
}

} // namespace cuspill
