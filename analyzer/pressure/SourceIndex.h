#pragma once

#include "model/Location.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace cuspill {

struct SourceVariable {
  std::string name;
  Location location;
  unsigned bytes = 0;
  bool aggregate = false;
  /// Of the innermost element type, for an array; else zero.
  unsigned elements = 0;
  std::vector<Location> uses;
};

struct SourceLoop {
  /// The `for`, `while` or `do`.
  const llvm::DILocation *start = nullptr;
  const llvm::DILocation *end = nullptr;
  /// A pragma asks for unrolling.
  bool pragma = false;
};

/// The variables and loops of the source, noted before the optimiser dissolves them.
class SourceIndex {
public:
  /// Also drops the debug records that no finding could use, which makes optimising cheaper.
  SourceIndex(llvm::Module &module, const PathContext &paths);

  Location locate(const llvm::DILocation *location);
  /// The innermost line that is the author's, among the location and the calls that inlined it.
  Location authorsLine(const llvm::DILocation *location);

  const SourceVariable *variable(const llvm::DILocalVariable *variable) const;
  /// The loops around the location, through inlined calls too, from the inside out.
  std::vector<const SourceLoop *> loopsAround(const llvm::DILocation *location) const;

private:
  void indexVariable(llvm::DbgVariableRecord &declaration);
  void indexLoop(const llvm::MDNode &metadata);

  const PathContext &paths;
  llvm::DenseMap<const llvm::DIFile *, Location> files;
  llvm::DenseMap<const llvm::DILocalVariable *, SourceVariable> variables;
  llvm::DenseMap<const llvm::DISubprogram *, std::vector<SourceLoop>> loops;
};

/// Where the loop with this metadata starts, or null.
const llvm::DILocation *startOfLoop(const llvm::MDNode *loop);

} // namespace cuspill
