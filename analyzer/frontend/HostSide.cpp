#include "frontend/HostSide.h"

#include "frontend/Locations.h"
#include "launches/ArchConditions.h"
#include "support/Log.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>

namespace cuspill {
namespace {

class HostSideAction : public clang::ASTFrontendAction {
public:
  explicit HostSideAction(const PathContext &paths) : paths(paths) {}

  std::optional<FoundLaunches> found;

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef /*file*/) override {
    conditions.watch(compiler.getPreprocessor());
    return std::make_unique<clang::ASTConsumer>();
  }

  void EndSourceFileAction() override {
    if (!getCompilerInstance().getDiagnostics().hasErrorOccurred())
      found = findKernelLaunches(getCompilerInstance().getASTContext(), conditions, paths);
  }

private:
  const PathContext &paths;
  ArchConditions conditions;
};

} // namespace

FoundLaunches findKernelLaunches(clang::ASTContext &ast, const ArchConditions &conditions,
                                 const PathContext &paths) {
  const PhaseTimer timer("following launches");
  return findKernelLaunches(ast, conditions, [&](clang::SourceLocation place) {
    return locationOf(place, ast.getSourceManager(), paths);
  });
}

Strings hostSideArguments(const Strings &arguments) {
  Strings host;
  for (const StringRef argument : arguments)
    if (argument == "--cuda-device-only")
      host.emplace_back("--cuda-host-only");
    else if (!argument.starts_with("-D__CUDA_ARCH_") || !argument.contains("_SPECIFIC__"))
      host.push_back(argument.str());
  return host;
}

std::optional<FoundLaunches>
findHostSideLaunches(std::shared_ptr<clang::CompilerInvocation> invocation,
                     llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                     const PathContext &paths) {
  if (!invocation)
    return std::nullopt;
  const PhaseTimer timer("host side");
  clang::TextDiagnosticBuffer messages;
  HostSideAction action(paths);
  clang::CompilerInstance compiler(std::move(invocation));
  compiler.setVirtualFileSystem(std::move(files));
  compiler.createDiagnostics(&messages, /*ShouldOwnClient=*/false);
  compiler.ExecuteAction(action);
  if (messages.err_begin() != messages.err_end())
    vlog("Clang cannot parse the host side, so some launches' sizes stay unknown: {0}",
         messages.err_begin()->second);
  return std::move(action.found);
}

} // namespace cuspill
