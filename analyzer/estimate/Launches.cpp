#include "estimate/Launches.h"

#include "estimate/HostConstants.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace cuspill {
namespace {

/// Whether a condition asks the runtime what the GPU or the kernel can do.
bool queriesLimits(const clang::Stmt *statement) {
  if (statement == nullptr)
    return false;
  if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(statement))
    if (const auto *owner =
            llvm::dyn_cast<clang::RecordDecl>(member->getMemberDecl()->getDeclContext()))
      if (owner->getIdentifier() &&
          (owner->getName() == "cudaFuncAttributes" || owner->getName() == "cudaDeviceProp"))
        return true;
  return llvm::any_of(statement->children(), queriesLimits);
}

class LaunchFinder : public clang::DynamicRecursiveASTVisitor {
public:
  LaunchFinder(const clang::ASTContext &ast, const PathContext &paths)
      : sources(ast.getSourceManager()), constants(ast), paths(paths) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true; // the instantiations of a generic lambda
  }

  bool TraverseDecl(clang::Decl *declaration) override {
    if (declaration == nullptr || sources.isInSystemHeader(declaration->getLocation()))
      return true;
    const auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    return (function != nullptr && function->isDependentContext()) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseIfStmt(clang::IfStmt *branch) override {
    if (const auto taken = constants.integer(branch->getCond()))
      return TraverseStmt(*taken != 0 ? branch->getThen() : branch->getElse());
    if (queriesLimits(branch->getCond()))
      return true;
    TraverseStmt(branch->getCond());
    const llvm::SaveAndRestore inside(conditional, true);
    return TraverseStmt(branch->getThen()) && TraverseStmt(branch->getElse());
  }

  bool TraverseSwitchStmt(clang::SwitchStmt *branch) override {
    const llvm::SaveAndRestore inside(conditional, true);
    return queriesLimits(branch->getCond()) || TraverseStmt(branch->getBody());
  }

  bool VisitCallExpr(clang::CallExpr *call) override {
    if (const auto *launch = llvm::dyn_cast<clang::CUDAKernelCallExpr>(call)) {
      if (const clang::CallExpr *config = launch->getConfig(); config && config->getNumArgs() >= 3)
        add(*call, call->getCallee(), config->getArg(1), config->getArg(2));
      return true;
    }
    // (kernel, grid, block, arguments, shared bytes, stream)
    const clang::FunctionDecl *callee = call->getDirectCallee();
    if (callee && callee->getIdentifier() && call->getNumArgs() == 6 &&
        (callee->getName().starts_with("cudaLaunchKernel") ||
         callee->getName().starts_with("cudaLaunchCooperativeKernel")))
      add(*call, call->getArg(0), call->getArg(2), call->getArg(4));
    return true;
  }

  std::map<const clang::FunctionDecl *, std::vector<Launch>> launches;

private:
  void add(const clang::CallExpr &call, const clang::Expr *callee, const clang::Expr *block,
           const clang::Expr *shared) {
    constexpr int64_t largest = 1 << 20; // far beyond any limit, and safe to multiply
    const clang::FunctionDecl *kernel = constants.kernel(callee);
    const auto sizes = constants.dim3(block);
    if (kernel == nullptr || !sizes)
      return;
    int64_t threads = 1;
    for (const int64_t size : *sizes)
      threads = std::min(threads * std::clamp<int64_t>(size, 0, largest), largest);
    const auto bytes = constants.integer(shared);
    const Launch launch{locationOf(call.getBeginLoc(), sources, paths),
                        static_cast<unsigned>(threads),
                        static_cast<unsigned>(std::clamp<int64_t>(bytes.value_or(0), 0, INT32_MAX)),
                        !bytes, conditional};
    if (threads > 0 && !llvm::is_contained(launches[kernel], launch))
      launches[kernel].push_back(launch);
  }

  const clang::SourceManager &sources;
  HostConstants constants;
  const PathContext &paths;
  bool conditional = false;
};

} // namespace

Location locationOf(clang::SourceLocation location, const clang::SourceManager &sources,
                    const PathContext &paths) {
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getExpansionLoc(location));
  if (presumed.isInvalid())
    return {};
  Location result = paths.locate(presumed.getFilename());
  result.line = presumed.getLine();
  result.column = presumed.getColumn();
  return result;
}

std::map<const clang::FunctionDecl *, std::vector<Launch>> findLaunches(clang::ASTContext &ast,
                                                                        const PathContext &paths) {
  LaunchFinder finder(ast, paths);
  finder.TraverseAST(ast);
  return std::move(finder.launches);
}

} // namespace cuspill
