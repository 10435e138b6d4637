// The functions that a kernel can reach in its PTX, and the recursions among them. See CallGraph.
#pragma once

#include "binary/DeviceObject.h"

#include <llvm/ADT/MapVector.h>

namespace cuspill {

struct ReachedFunction {
  const PtxFunction *code = nullptr;
  const DeviceObject *object = nullptr;
};

class CallGraph {
public:
  struct Cycle {
    std::set<const PtxFunction *> members;
    /// The calls that lead back to the cycle's first function.
    std::vector<Location> calls;
  };

  /// Given a link, it also follows calls into the other objects.
  CallGraph(const ReachedFunction &kernel, const LinkResult *link) : link(link) { visit(kernel); }

  /// The kernel first.
  std::vector<ReachedFunction> reached;
  /// By the function through which the kernel enters each.
  llvm::MapVector<const PtxFunction *, Cycle> recursions;
  bool indirect = false;

  bool recursive() const { return !recursions.empty(); }

private:
  void visit(const ReachedFunction &function);
  ReachedFunction find(const std::string &symbol, const DeviceObject &caller) const;

  const LinkResult *link;
  std::set<const PtxFunction *> seen;
  std::vector<const PtxFunction *> path;
};

} // namespace cuspill
