// Records the source's variables and loops from debug information, before the optimiser removes
// them, and turns debug locations into Locations. Start at SourceIndex.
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
  /// The number of elements over all dimensions, or zero if the variable is not an array.
  unsigned elements = 0;
  std::vector<Location> uses;
};

struct SourceLoop {
  /// The location of the `for`, `while` or `do` keyword.
  const llvm::DILocation *start = nullptr;
  const llvm::DILocation *end = nullptr;
  /// A pragma asks for unrolling.
  bool pragma = false;
};

class SourceIndex {
public:
  /// The module must not be optimised yet. The debug records that no finding could use are erased
  /// from it, which makes optimising it faster.
  SourceIndex(llvm::Module &module, const PathContext &paths);

  Location locate(const llvm::DILocation *location);
  /// The innermost location in user code, not in a library, along the location's inlined-at chain.
  Location userLocation(const llvm::DILocation *location);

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
