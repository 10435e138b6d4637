#include "binary/CallGraph.h"

namespace cuspill {

void CallGraph::visit(const ReachedFunction &function) {
  if (const auto start = llvm::find(path, function.code); start != path.end()) {
    Cycle &cycle = recursions[function.code];
    cycle.members.insert(start, path.end());
    for (const PtxCall &call : path.back()->calls)
      if (call.callee == function.code->symbol)
        cycle.calls.push_back(call.location);
  }
  if (!seen.insert(function.code).second)
    return;
  reached.push_back(function);
  indirect |= function.code->callsIndirectly;
  path.push_back(function.code);
  for (const std::string &symbol : function.code->callees)
    if (const ReachedFunction callee = find(symbol, *function.object); callee.code != nullptr)
      visit(callee);
  path.pop_back();
}

ReachedFunction CallGraph::find(const std::string &symbol, const DeviceObject &caller) const {
  if (const auto own = caller.module.functions.find(symbol); own != caller.module.functions.end())
    return {&own->second, &caller};
  if (link != nullptr)
    for (const DeviceObject *other : link->others)
      if (other->module.exports.contains(symbol) && other->module.functions.contains(symbol))
        return {&other->module.functions.at(symbol), other};
  return {};
}

} // namespace cuspill
