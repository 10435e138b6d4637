// One PTX instruction with its source, and its decoding into an opcode and operands.
#pragma once

#include "model/Location.h"

#include <llvm/ADT/SmallVector.h>

#include <optional>

namespace cuspill {

/// The innermost line first, then the calls through which it was inlined.
using InlineChain = std::vector<Location>;

/// The innermost line in project code, or the innermost line if all are in libraries.
Location innermostInProject(const InlineChain &chain);

struct PtxInstruction {
  /// Without its predicate and its semicolon.
  std::string text;
  const InlineChain *origin = nullptr;
  /// Its predicate, such as "%p1" or "!%p1". It is empty if there is none.
  StringRef guard;
  /// The labels that stand before it.
  llvm::SmallVector<StringRef, 1> labels;
  /// The lines of the PTX text that it spans, from 1.
  unsigned firstLine = 0;
  unsigned lastLine = 0;
};

struct DecodedPtx {
  StringRef opcode;
  llvm::SmallVector<StringRef, 6> operands;
  /// How many of the operands, from the first, are written.
  unsigned resultCount = 0;
  /// The position of the operand in brackets, if there is one. Its offset is left out.
  std::optional<size_t> address;
  unsigned addressOffset = 0;
  const PtxInstruction *source = nullptr;

  /// "ld" for "ld.global.f32".
  StringRef name() const { return opcode.split('.').first; }
  bool is(StringRef wanted) const { return name() == wanted; }
  llvm::ArrayRef<StringRef> results() const {
    return llvm::ArrayRef(operands).take_front(resultCount);
  }
  llvm::ArrayRef<StringRef> inputs() const {
    return llvm::ArrayRef(operands).drop_front(resultCount);
  }
};

/// The result refers to the instruction.
DecodedPtx decode(const PtxInstruction &instruction);

} // namespace cuspill
