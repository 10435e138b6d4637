#include "launches/KernelAttributes.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

namespace cuspill {
namespace {

int64_t valueOf(const clang::Expr *expression, const clang::ASTContext &ast) {
  clang::Expr::EvalResult result;
  return expression != nullptr && !expression->isValueDependent() &&
                 expression->EvaluateAsInt(result, ast)
             ? result.Val.getInt().getExtValue()
             : Extent::unknown;
}

Extent extentOf(const clang::AnnotateAttr &attribute, const clang::ASTContext &ast) {
  std::array<int64_t, 3> sizes{1, 1, 1};
  for (auto [size, argument] : llvm::zip(sizes, attribute.args()))
    size = valueOf(argument, ast);
  return {sizes[0], sizes[1], sizes[2]};
}

} // namespace

KernelDemands demandsOf(const clang::FunctionDecl &kernel) {
  const clang::ASTContext &ast = kernel.getASTContext();
  const clang::FunctionDecl &latest = *kernel.getMostRecentDecl();
  KernelDemands demands;
  if (const auto *bounds = latest.getAttr<clang::CUDALaunchBoundsAttr>())
    demands.maxClusterBlocks = std::max<int64_t>(valueOf(bounds->getMaxBlocks(), ast), 0);
  // The shim header turns nvcc's attributes into these.
  for (const auto *attribute : latest.specific_attrs<clang::AnnotateAttr>()) {
    if (attribute->getAnnotation() == "cuspill.block_size")
      demands.block = extentOf(*attribute, ast);
    else if (attribute->getAnnotation() == "cuspill.cluster_dims" && attribute->args_size() == 0)
      demands.anyCluster = true;
    else if (attribute->getAnnotation() == "cuspill.cluster_dims")
      demands.cluster = extentOf(*attribute, ast);
  }
  return demands;
}

} // namespace cuspill
