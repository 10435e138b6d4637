#include "rewrite/SourceChanges.h"

#include "model/KernelName.h"
#include "rewrite/FindReadings.h"
#include "rewrite/FindRewrites.h"
#include "rewrite/Fixes.h"
#include "rewrite/SourceEditor.h"

#include <clang/AST/Attr.h>

namespace cuspill {
namespace {

/// __launch_bounds__ can go before the name of a kernel that is not a template and has no bounds.
Location roomForBounds(const clang::FunctionDecl &kernel, const SourceEditor &editor) {
  if (kernel.getTemplatedKind() != clang::FunctionDecl::TK_NonTemplate ||
      kernel.hasAttr<clang::CUDALaunchBoundsAttr>() || kernel.hasAttr<clang::AnnotateAttr>() ||
      kernel.getQualifier())
    return {};
  return editor.at(kernel.getLocation());
}

SourceChanges::ForKernel changesToKernel(const DeviceFunction &function, const SourceEditor &editor,
                                         bool withRewrites) {
  const clang::FunctionDecl &kernel = *function.declaration;
  SourceChanges::ForKernel changes{.roomForBounds = roomForBounds(kernel, editor),
                                   .parameterFixes = std::vector<Fix>(kernel.getNumParams() + 1)};
  for (const unsigned position : function.byValParameters)
    changes.parameterFixes[position] = gridConstantFix(kernel, position, editor);
  if (const clang::FunctionDecl *definition = kernel.getDefinition();
      withRewrites && definition != nullptr)
    changes.rewrites = findRewrites(*definition, editor);
  return changes;
}

} // namespace

void SourceChanges::attachTo(EstimatedKernel &kernel) {
  ForKernel &changes = kernels[kernel.symbol];
  kernel.roomForBounds = std::move(changes.roomForBounds);
  kernel.estimate.profile.rewrites = std::move(changes.rewrites);
  for (LocalVariable &variable : kernel.estimate.locals) {
    variable.fix = variable.parameter < changes.parameterFixes.size()
                       ? changes.parameterFixes[variable.parameter]
                       : Fix{};
    if (variable.fix.edits.empty() && variable.reason == MemoryReason::PassedToCall)
      variable.fix = inliningFixes.lookup(variable.callee);
  }
}

SourceChanges findSourceChanges(clang::ASTContext &ast, llvm::ArrayRef<DeviceFunction> functions,
                                const PathContext &paths, bool withRewrites) {
  SourceChanges changes;
  const SourceEditor editor(ast, paths);
  if (withRewrites)
    changes.readings = findReadings(editor);
  for (const DeviceFunction &function : functions) {
    if (function.isKernel) {
      changes.kernels[function.symbol] = changesToKernel(function, editor, withRewrites);
      continue;
    }
    // A recursive function would stay out of line anyway. Overloads get no fix either, since a
    // variable records only its callee's name.
    const auto [entry, added] =
        changes.inliningFixes.try_emplace(KernelName::ofSymbol(function.symbol).name);
    entry->second =
        added && !function.callsItself ? inliningFix(*function.declaration, editor) : Fix{};
  }
  return changes;
}

} // namespace cuspill
