#include "binary/KernelWarnings.h"

namespace cuspill {
namespace {

using Kind = CompilerWarning::Kind;

bool reaches(const CallGraph &graph, llvm::function_ref<bool(const PtxFunction &)> wanted) {
  return llvm::any_of(graph.reached,
                      [&](const ReachedFunction &each) { return wanted(*each.code); });
}

/// The first call of a function with no body here, such as vprintf, or else the first call.
const PtxCall *likeliestCall(const CallGraph &graph, bool onlyExternal) {
  const PtxCall *first = nullptr;
  for (const ReachedFunction &function : graph.reached)
    for (const PtxCall &call : function.code->calls) {
      if (!function.object->module.functions.contains(call.callee))
        return &call;
      first = first == nullptr && !onlyExternal ? &call : first;
    }
  return first;
}

/// How well the kernel fits a message. Zero rules it out.
unsigned fit(const CompilerMessage &message, const CallGraph &graph) {
  const CompilerWarning &warning = message.warning;
  if (!message.function.empty())
    return reaches(graph,
                   [&](const PtxFunction &function) {
                     return StringRef(message.function).split('$').first == function.symbol;
                   })
               ? 2
               : 0;
  if (warning.kind == Kind::HostCall) {
    const auto hasLine = [&](const Location &line) {
      return reaches(graph, [&](const PtxFunction &function) {
        const auto lines = function.sourceLines.find(line.file);
        return lines != function.sourceLines.end() && lines->second.contains(line.line);
      });
    };
    return hasLine(warning.location) || llvm::any_of(message.instantiatedAt, hasLine) ? 2 : 1;
  }
  if (!warning.ignoresBudgets())
    return 1;
  if (!reaches(graph, [](const PtxFunction &function) { return !function.budgets.empty(); }))
    return 0;
  const LaunchBounds &bounds = graph.reached.front().code->bounds;
  const bool explained =
      warning.kind == Kind::BudgetUnknownEntry
          ? bounds.minBlocks == 0 && bounds.maxRegisters == 0
          : warning.kind == Kind::BudgetCall && likeliestCall(graph, true) != nullptr;
  return explained ? 3 : 2;
}

Location causeOf(const CompilerWarning &warning, const CallGraph &graph) {
  if (warning.kind == Kind::WgmmaCall || warning.kind == Kind::BudgetCall)
    if (const PtxCall *call = likeliestCall(graph, false))
      return call->location;
  for (const ReachedFunction &function : graph.reached) {
    if (warning.ignoresBudgets() && !function.code->budgets.empty())
      return function.code->budgets.front().location;
    if (warning.kind >= Kind::WgmmaRegisters && warning.kind <= Kind::WgmmaOther &&
        function.code->wgmma)
      return *function.code->wgmma;
  }
  return warning.location;
}

} // namespace

std::vector<std::vector<CompilerWarning>> warningsByKernel(llvm::ArrayRef<CompilerMessage> messages,
                                                           llvm::ArrayRef<CallGraph> graphs) {
  std::vector<std::vector<CompilerWarning>> warnings(graphs.size());
  for (const CompilerMessage &message : messages) {
    std::vector<unsigned> fits;
    for (const CallGraph &graph : graphs)
      fits.push_back(fit(message, graph));
    const unsigned best = fits.empty() ? 0 : *llvm::max_element(fits);
    for (const auto [graph, own, kernelsFit] : llvm::zip(graphs, warnings, fits)) {
      // The kernel that first instantiates a host call need not be the only one that reaches it.
      if (kernelsFit != best && message.warning.kind != Kind::HostCall)
        continue;
      own.push_back(message.warning);
      own.back().location = causeOf(message.warning, graph);
      own.back().attributed = kernelsFit > 1;
      own.back().instantiatedAt = message.instantiatedAt;
    }
  }
  return warnings;
}

} // namespace cuspill
