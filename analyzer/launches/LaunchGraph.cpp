#include "launches/LaunchGraph.h"

#include "launches/RuntimeApi.h"
#include "launches/VariableUses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/DenseSet.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;

/// A function's body with its member initialisers, or a variable's initialiser.
llvm::SmallVector<const clang::Stmt *> codeOf(const clang::Decl &declaration) {
  if (const auto *variable = dyn_cast<clang::VarDecl>(&declaration))
    return {variable->getAnyInitializer()};
  const clang::FunctionDecl *definition = nullptr;
  llvm::SmallVector<const clang::Stmt *> code{declaration.getAsFunction()->getBody(definition)};
  if (const auto *constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(definition))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      code.push_back(initializer->getInit());
  return code;
}

/// The function or variable that the expression itself names, or null.
const clang::Decl *namedBy(const clang::Stmt &statement) {
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&statement))
    return reference->getDecl();
  if (const auto *member = dyn_cast<clang::MemberExpr>(&statement))
    return member->getMemberDecl();
  const auto *construction = dyn_cast<clang::CXXConstructExpr>(&statement);
  return construction ? construction->getConstructor() : nullptr;
}

} // namespace

bool runsOnHost(const clang::Decl &declaration) {
  return !isKernel(&declaration) && (!declaration.hasAttr<clang::CUDADeviceAttr>() ||
                                     declaration.hasAttr<clang::CUDAHostAttr>());
}

bool isKernel(const clang::Decl *declaration) {
  return declaration != nullptr && declaration->hasAttr<clang::CUDAGlobalAttr>();
}

bool isInStandardLibrary(const clang::Decl &declaration) {
  constexpr std::array<llvm::StringRef, 4> names{"std", "__gnu_cxx", "cub", "thrust"};
  for (const clang::DeclContext *scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent())
    if (const auto *space = dyn_cast<clang::NamespaceDecl>(scope);
        space && llvm::is_contained(names, space->getName()))
      return true;
  return false;
}

std::vector<const clang::FunctionDecl *> callOperatorsOf(const clang::CXXRecordDecl &closure) {
  if (const clang::FunctionTemplateDecl *generic = closure.getDependentLambdaCallOperator())
    return {generic->spec_begin(), generic->spec_end()};
  return {closure.getLambdaCallOperator()};
}

/// Starts at the project's own definitions, and goes on into whatever they name.
class LaunchGraph::Scanner : public clang::DynamicRecursiveASTVisitor {
public:
  Scanner(LaunchGraph &graph, const clang::SourceManager &sources)
      : graph(graph), sources(sources) {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseStmt(clang::Stmt * /*statement*/) override { return true; }

  bool TraverseDecl(clang::Decl *declaration) override {
    if (declaration == nullptr || sources.isInSystemHeader(declaration->getLocation()))
      return true;
    const auto *function = dyn_cast<clang::FunctionDecl>(declaration);
    const auto *variable = dyn_cast<clang::VarDecl>(declaration);
    if (function == nullptr && variable == nullptr)
      return clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
    graph.definesMain |= function != nullptr && function->isMain() && function->hasBody();
    if (function != nullptr || variable->isFileVarDecl())
      enqueue(declaration->getCanonicalDecl());
    return true;
  }

  void run(clang::ASTContext &ast) {
    TraverseAST(ast);
    while (!queue.empty()) {
      current = queue.pop_back_val();
      for (const clang::Stmt *code : codeOf(*current))
        scan(code, nullptr);
    }
    for (const clang::Decl *declaration : launchers)
      graph.mark(declaration);
  }

private:
  void enqueue(const clang::Decl *declaration) {
    if (!declaration->isTemplated() && runsOnHost(*declaration) &&
        !isInStandardLibrary(*declaration) &&
        !std::exchange(graph.nodes[declaration].scanned, true))
      queue.push_back(declaration);
  }

  void use(const clang::Decl *declaration, bool takesAddress) {
    declaration = declaration->getCanonicalDecl();
    Node &node = graph.nodes[declaration];
    node.addressTaken |= takesAddress;
    if (declaration != current && (node.users.empty() || node.users.back() != current))
      node.users.push_back(current);
    const auto *function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr)
      return;
    if (runtimeFunctionOf(*function) != RuntimeFunction::None)
      launchers.push_back(declaration);
    else
      enqueue(declaration);
  }

  void scan(const clang::Stmt *statement, const clang::Expr *callee) {
    if (statement == nullptr)
      return;
    if (const clang::Decl *named = namedBy(*statement)) {
      const auto *variable = dyn_cast<clang::VarDecl>(named);
      if (variable ? variable->hasGlobalStorage() : llvm::isa<clang::FunctionDecl>(named))
        use(named, statement != callee && llvm::isa<clang::DeclRefExpr>(statement));
    }
    if (llvm::isa<clang::CUDAKernelCallExpr>(statement))
      launchers.push_back(current);
    if (const auto *call = dyn_cast<clang::CallExpr>(statement))
      callee = call->getCallee()->IgnoreParenImpCasts();
    if (const auto *byDefault = dyn_cast<clang::CXXDefaultArgExpr>(statement))
      scan(byDefault->getExpr(), nullptr);
    if (const auto *byDefault = dyn_cast<clang::CXXDefaultInitExpr>(statement))
      scan(byDefault->getExpr(), nullptr);
    const auto *lambda = dyn_cast<clang::LambdaExpr>(statement);
    if (lambda != nullptr)
      for (const clang::FunctionDecl *call : callOperatorsOf(*lambda->getLambdaClass()))
        use(call, false);
    for (const clang::Stmt *child : statement->children())
      if (lambda == nullptr || child != lambda->getBody())
        scan(child, callee);
  }

  LaunchGraph &graph;
  const clang::SourceManager &sources;
  llvm::SmallVector<const clang::Decl *> queue;
  std::vector<const clang::Decl *> launchers;
  const clang::Decl *current = nullptr;
};

LaunchGraph::LaunchGraph(clang::ASTContext &ast) {
  Scanner(*this, ast.getSourceManager()).run(ast);
}

void LaunchGraph::mark(const clang::Decl *declaration) {
  Node &node = nodes.find(declaration)->second;
  if (!std::exchange(node.leadsToLaunch, true))
    for (const clang::Decl *user : node.users)
      mark(user);
}

std::vector<LaunchGraph::Entry> LaunchGraph::entries() const {
  std::vector<Entry> found;
  // A function that launches nothing may still hand out a kernel's address.
  llvm::DenseSet<const clang::Decl *> takers;
  for (const auto &[declaration, node] : nodes)
    if (node.addressTaken && isKernel(declaration))
      takers.insert_range(node.users);
  for (const auto &[declaration, node] : nodes) {
    if (!node.scanned)
      continue;
    if (const auto *variable = dyn_cast<clang::VarDecl>(declaration)) {
      // A table of kernels leads to no launch, but it gives their addresses away.
      if (node.leadsToLaunch || !variable->getType()->isArithmeticType())
        found.push_back({variable});
      continue;
    }
    const clang::FunctionDecl *function = declaration->getAsFunction()->getDefinition();
    if (function == nullptr || (!node.leadsToLaunch && !takers.contains(declaration)))
      continue;
    const auto *method = dyn_cast<clang::CXXMethodDecl>(function);
    const clang::GVALinkage linkage = function->getASTContext().GetGVALinkageForFunction(function);
    found.push_back({.declaration = function,
                     .used = !node.users.empty(),
                     .calledIndirectly = node.addressTaken || (method && method->isVirtual()),
                     .exported = !definesMain && linkage >= clang::GVA_StrongExternal});
  }
  return found;
}

bool LaunchGraph::leadsToLaunch(const clang::FunctionDecl &function) const {
  const auto *const node = nodes.find(function.getCanonicalDecl());
  return node != nodes.end() && node->second.leadsToLaunch;
}

bool LaunchGraph::leadsToLaunch(const clang::Stmt *statement) const {
  if (statement == nullptr)
    return false;
  if (const auto known = statements.find(statement); known != statements.end())
    return known->second;
  const auto *call = dyn_cast<clang::CallExpr>(statement);
  const auto *function = llvm::dyn_cast_or_null<clang::FunctionDecl>(namedBy(*statement));
  const bool leads =
      llvm::isa<clang::CUDAKernelCallExpr>(statement) ||
      (call != nullptr && call->getDirectCallee() == nullptr) ||
      (function != nullptr && leadsToLaunch(*function)) ||
      llvm::any_of(statement->children(), [&](const clang::Stmt *s) { return leadsToLaunch(s); });
  return statements[statement] = leads;
}

bool LaunchGraph::isAddressTaken(const clang::FunctionDecl &function) const {
  const auto *const node = nodes.find(function.getCanonicalDecl());
  return node != nodes.end() && node->second.addressTaken;
}

bool LaunchGraph::isNeverChanged(const clang::VarDecl &variable) const {
  if (variable.getType().isConstant(variable.getASTContext()))
    return true;
  const auto *const node = nodes.find(variable.getCanonicalDecl());
  if (node == nodes.end() || variable.getType()->isReferenceType() ||
      (!variable.isStaticLocal() && variable.isExternallyVisible()))
    return false;
  return llvm::all_of(node->second.users, [&](const clang::Decl *user) {
    return llvm::all_of(codeOf(*user),
                        [&](const clang::Stmt *code) { return isOnlyRead(variable, code); });
  });
}

} // namespace cuspill
