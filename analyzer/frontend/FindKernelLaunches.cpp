#include "frontend/FindKernelLaunches.h"

#include "frontend/ArchConditions.h"
#include "frontend/HostConstants.h"
#include "frontend/Locations.h"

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

/// Whether a condition tests a cudaError, which is error handling and not a choice between GPUs.
bool checksStatus(const clang::Stmt *statement) {
  const auto *expression = llvm::dyn_cast_or_null<clang::Expr>(statement);
  if (expression == nullptr)
    return false;
  const clang::EnumDecl *type = expression->getType()->getAsEnumDecl();
  return (type != nullptr && type->getName() == "cudaError") ||
         llvm::any_of(statement->children(), checksStatus);
}

/// Whether control never passes from the statement to the next one.
bool neverFallsThrough(const clang::Stmt *statement) {
  if (const auto *block = llvm::dyn_cast_or_null<clang::CompoundStmt>(statement))
    return llvm::any_of(block->body(), neverFallsThrough);
  if (const auto *label = llvm::dyn_cast_or_null<clang::SwitchCase>(statement))
    return neverFallsThrough(label->getSubStmt());
  if (const auto *expression = llvm::dyn_cast_or_null<clang::Expr>(statement)) {
    const auto *call = llvm::dyn_cast<clang::CallExpr>(expression->IgnoreImplicit());
    return llvm::isa<clang::CXXThrowExpr>(expression->IgnoreImplicit()) ||
           (call != nullptr && call->getDirectCallee() != nullptr &&
            call->getDirectCallee()->isNoReturn());
  }
  return llvm::isa_and_present<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt,
                               clang::GotoStmt>(statement);
}

class KernelLaunchFinder : public clang::DynamicRecursiveASTVisitor {
public:
  KernelLaunchFinder(const clang::ASTContext &ast, const ArchConditions &archConditions,
                     const PathContext &paths)
      : sources(ast.getSourceManager()), constants(ast), archConditions(archConditions),
        paths(paths) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true; // A generic lambda's instantiations are implicit code.
  }

  std::map<const clang::FunctionDecl *, std::vector<KernelLaunch>> launches() const {
    std::map<const clang::FunctionDecl *, std::vector<KernelLaunch>> byKernel;
    for (auto [kernel, host, launch] : found) {
      launch.conditional |= isOnlyCalledConditionally(host, 0);
      if (!llvm::is_contained(byKernel[kernel], launch))
        byKernel[kernel].push_back(launch);
    }
    return byKernel;
  }

  bool TraverseDecl(clang::Decl *declaration) override {
    if (declaration == nullptr || sources.isInSystemHeader(declaration->getLocation()))
      return true;
    const auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    const llvm::SaveAndRestore inside(current, function ? function->getCanonicalDecl() : current);
    return (function != nullptr && function->isDependentContext()) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseCompoundStmt(clang::CompoundStmt *block) override {
    const llvm::SaveAndRestore after(conditional);
    for (clang::Stmt *statement : block->body()) {
      TraverseStmt(statement);
      auto *guard = llvm::dyn_cast<clang::IfStmt>(statement);
      if (guard == nullptr ||
          (!neverFallsThrough(guard->getThen()) && !neverFallsThrough(guard->getElse())))
        continue;
      if (const auto taken = constant(guard->getCond())) {
        if (neverFallsThrough(*taken != 0 ? guard->getThen() : guard->getElse()))
          break;
      } else if (queriesLimits(guard->getCond())) {
        break;
      } else {
        conditional |= !checksStatus(guard->getCond());
      }
    }
    return true;
  }

  bool TraverseIfStmt(clang::IfStmt *branch) override {
    if (const auto taken = constant(branch->getCond()))
      return TraverseStmt(*taken != 0 ? branch->getThen() : branch->getElse());
    return traverseChoice(branch->getCond(), {branch->getThen(), branch->getElse()});
  }

  bool TraverseConditionalOperator(clang::ConditionalOperator *choice) override {
    if (const auto taken = constant(choice->getCond()))
      return TraverseStmt(*taken != 0 ? choice->getTrueExpr() : choice->getFalseExpr());
    return traverseChoice(choice->getCond(), {choice->getTrueExpr(), choice->getFalseExpr()});
  }

  bool TraverseSwitchStmt(clang::SwitchStmt *branch) override {
    auto *block = llvm::dyn_cast<clang::CompoundStmt>(branch->getBody());
    if (block == nullptr)
      return true;
    const auto value = constant(branch->getCond());
    if (!value)
      return traverseChoice(branch->getCond(), {block->body_begin(), block->body_end()});
    const clang::SwitchCase *chosen = caseFor(*branch, *value);
    bool reached = false;
    for (clang::Stmt *statement : block->body()) {
      for (auto *label = llvm::dyn_cast<clang::SwitchCase>(statement); label != nullptr && !reached;
           label = llvm::dyn_cast<clang::SwitchCase>(label->getSubStmt()))
        reached = label == chosen;
      if (reached && TraverseStmt(statement) && neverFallsThrough(statement))
        break;
    }
    return true;
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr *reference) override {
    if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(reference->getDecl()))
      uses[function->getCanonicalDecl()].push_back(
          {current, conditional || !callees.contains(reference)});
    return true;
  }

  bool VisitCallExpr(clang::CallExpr *call) override {
    callees.insert(call->getCallee()->IgnoreParenImpCasts());
    if (const auto *member = llvm::dyn_cast<clang::CXXMemberCallExpr>(call);
        member && member->getMethodDecl())
      uses[member->getMethodDecl()->getCanonicalDecl()].push_back({current, conditional});
    if (const auto *launch = llvm::dyn_cast<clang::CUDAKernelCallExpr>(call)) {
      if (const clang::CallExpr *config = launch->getConfig(); config && config->getNumArgs() >= 3)
        add(*call, call->getCallee(), config->getArg(1), config->getArg(2));
      return true;
    }
    // These functions take the kernel, grid, block, arguments, shared bytes and stream.
    const clang::FunctionDecl *callee = call->getDirectCallee();
    if (callee && callee->getIdentifier() && call->getNumArgs() == 6 &&
        (callee->getName().starts_with("cudaLaunchKernel") ||
         callee->getName().starts_with("cudaLaunchCooperativeKernel")))
      add(*call, call->getArg(0), call->getArg(2), call->getArg(4));
    return true;
  }

private:
  struct FoundLaunch {
    const clang::FunctionDecl *kernel;
    const clang::FunctionDecl *host;
    KernelLaunch launch;
  };
  /// A call of a function, or its address being taken, which counts as a conditional call.
  struct FunctionUse {
    const clang::FunctionDecl *caller;
    bool conditional;
  };

  std::optional<int64_t> constant(const clang::Expr *expression) const {
    const auto value = constants.integer(expression);
    return value && !archConditions.affect(expression) ? value : std::nullopt;
  }

  bool traverseChoice(clang::Expr *condition, llvm::ArrayRef<clang::Stmt *> branches) {
    if (queriesLimits(condition))
      return true;
    TraverseStmt(condition);
    const llvm::SaveAndRestore inside(conditional, true);
    return llvm::all_of(branches, [&](clang::Stmt *branch) { return TraverseStmt(branch); });
  }

  const clang::SwitchCase *caseFor(const clang::SwitchStmt &branch, int64_t value) const {
    const clang::SwitchCase *fallback = nullptr;
    for (const clang::SwitchCase *label = branch.getSwitchCaseList(); label != nullptr;
         label = label->getNextSwitchCase()) {
      const auto *numbered = llvm::dyn_cast<clang::CaseStmt>(label);
      if (numbered == nullptr)
        fallback = label;
      else if (constants.integer(numbered->getLHS()) == value)
        return label;
    }
    return fallback;
  }

  /// Whether the file calls the function, and only behind run-time conditions.
  bool isOnlyCalledConditionally(const clang::FunctionDecl *function, unsigned depth) const {
    constexpr unsigned maxDepth = 6;
    const auto calls = uses.find(function);
    return depth < maxDepth && calls != uses.end() &&
           llvm::all_of(
               calls->second,
               [&](const FunctionUse &call) {
                 return call.conditional || isOnlyCalledConditionally(call.caller, depth + 1);
               });
  }

  void add(const clang::CallExpr &call, const clang::Expr *callee, const clang::Expr *block,
           const clang::Expr *shared) {
    // Sizes saturate here, which is far beyond any GPU's limit and cannot overflow when multiplied.
    constexpr int64_t maxThreads = 1 << 20;
    const clang::FunctionDecl *kernel = constants.kernel(callee);
    const auto sizes = constants.dim3(block);
    if (kernel == nullptr || !sizes || archConditions.affect(block))
      return;
    int64_t threads = 1;
    for (const int64_t size : *sizes)
      threads = std::min(threads * std::clamp<int64_t>(size, 0, maxThreads), maxThreads);
    const auto bytes = constant(shared);
    const KernelLaunch launch{
        locationOf(call.getBeginLoc(), sources, paths), static_cast<unsigned>(threads),
        static_cast<unsigned>(std::clamp<int64_t>(bytes.value_or(0), 0, INT32_MAX)), !bytes,
        conditional};
    if (threads > 0)
      found.push_back({kernel, current, launch});
  }

  const clang::SourceManager &sources;
  HostConstants constants;
  const ArchConditions &archConditions;
  const PathContext &paths;
  std::vector<FoundLaunch> found;
  llvm::DenseMap<const clang::FunctionDecl *, std::vector<FunctionUse>> uses;
  llvm::DenseSet<const clang::Expr *> callees;
  const clang::FunctionDecl *current = nullptr;
  bool conditional = false;
};

} // namespace

std::map<const clang::FunctionDecl *, std::vector<KernelLaunch>>
findKernelLaunches(clang::ASTContext &ast, const ArchConditions &conditions,
                   const PathContext &paths) {
  KernelLaunchFinder finder(ast, conditions, paths);
  finder.TraverseAST(ast);
  return finder.launches();
}

} // namespace cuspill
