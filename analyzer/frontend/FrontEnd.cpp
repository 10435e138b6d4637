#include "frontend/FrontEnd.h"

#include "frontend/CastAlignment.h"
#include "frontend/ErrorRecovery.h"
#include "frontend/FindOrigin.h"
#include "frontend/FindOutline.h"
#include "frontend/HostSide.h"
#include "frontend/InstantiationFilter.h"
#include "frontend/Locations.h"
#include "frontend/SourceFiles.h"
#include "launches/ArchConditions.h"
#include "launches/KernelAttributes.h"
#include "support/Log.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>

namespace cuspill {
namespace {

unsigned valueOf(const clang::Expr *expression, const clang::ASTContext &ast) {
  clang::Expr::EvalResult result;
  if (expression == nullptr || !expression->EvaluateAsInt(result, ast) ||
      result.Val.getInt().isNegative())
    return 0;
  return result.Val.getInt().getLimitedValue(UINT32_MAX);
}

LaunchBounds boundsOf(const clang::FunctionDecl &kernel, const PathContext &paths) {
  const clang::ASTContext &ast = kernel.getASTContext();
  LaunchBounds bounds;
  if (const auto *attribute = kernel.getAttr<clang::CUDALaunchBoundsAttr>()) {
    bounds.maxThreads = valueOf(attribute->getMaxThreads(), ast);
    bounds.minBlocks = valueOf(attribute->getMinBlocks(), ast);
    bounds.location = locationOf(attribute->getLocation(), ast.getSourceManager(), paths);
  }
  for (const auto *attribute : kernel.specific_attrs<clang::AnnotateAttr>())
    if (attribute->getAnnotation() == "cuspill.maxnreg" && attribute->args_size() == 1) {
      bounds.maxRegisters = valueOf(*attribute->args_begin(), ast);
      bounds.location = locationOf(attribute->getLocation(), ast.getSourceManager(), paths);
    }
  if (const Extent block = demandsOf(kernel).block; block.known())
    bounds.maxThreads = block.volume();
  return bounds;
}

DeviceFunction describeFunction(const llvm::Function &function,
                                const clang::FunctionDecl &declaration) {
  DeviceFunction result{.declaration = &declaration,
                        .symbol = function.getName().str(),
                        .isKernel = function.getCallingConv() == llvm::CallingConv::PTX_Kernel};
  result.callsItself = llvm::any_of(function.users(), [&](const llvm::User *user) {
    const auto *call = llvm::dyn_cast<llvm::Instruction>(user);
    return call != nullptr && call->getFunction() == &function;
  });
  if (function.arg_size() == declaration.getNumParams())
    for (const llvm::Argument &parameter : function.args())
      if (parameter.hasByValAttr())
        result.byValParameters.push_back(parameter.getArgNo() + 1);
  return result;
}

/// Runs after code generation, while the AST is still there.
class KernelCollector : public clang::ASTConsumer {
public:
  KernelCollector(clang::CodeGenerator &generator, InstantiationFilter &filter,
                  const PathContext &paths, const ParseCallbacks &callbacks, ParsedFile &result)
      : generator(generator), filter(filter), paths(paths), callbacks(callbacks), result(result) {}

  void HandleTranslationUnit(clang::ASTContext &ast) override {
    if (ast.getDiagnostics().hasErrorOccurred() || generator.GetModule() == nullptr)
      return;
    result.partial = filter.hasSkipped();
    FoundLaunches launches =
        result.partial ? FoundLaunches() : findKernelLaunches(ast, archConditions, paths);
    result.needsHostSide = launches.needsHostSide;
    result.launchesArePartial = launches.partial;
    const std::vector<DeviceFunction> functions = deviceFunctions();
    OriginFinder origins(ast, paths);
    for (const DeviceFunction &function : functions)
      if (function.isKernel) {
        addKernel(function, launches);
        EstimatedKernel &kernel = result.kernels.back();
        if (!result.partial)
          kernel.origin = origins.of(*function.declaration, kernel.bounds);
        result.chains.push_back(filter.chainOf(*function.declaration));
      }
    if (!result.partial)
      result.outline = findOutline(generatedFunctions(), ast, paths);
    if (callbacks.inspect)
      callbacks.inspect(ast, functions);
    result.module = std::unique_ptr<llvm::Module>(generator.ReleaseModule());
  }

  ArchConditions archConditions;

private:
  std::vector<const clang::FunctionDecl *> generatedFunctions() const {
    std::vector<const clang::FunctionDecl *> functions;
    for (const llvm::Function &function : *generator.GetModule())
      if (!function.isDeclaration())
        functions.push_back(llvm::dyn_cast_or_null<clang::FunctionDecl>(
            generator.GetDeclForMangledName(function.getName())));
    return functions;
  }

  std::vector<DeviceFunction> deviceFunctions() const {
    std::vector<DeviceFunction> functions;
    for (const llvm::Function &function : *generator.GetModule()) {
      if (function.isDeclaration() || (function.getCallingConv() != llvm::CallingConv::PTX_Kernel &&
                                       !function.hasFnAttribute(llvm::Attribute::NoInline)))
        continue;
      if (const auto *declaration = llvm::dyn_cast_or_null<clang::FunctionDecl>(
              generator.GetDeclForMangledName(function.getName())))
        functions.push_back(describeFunction(function, *declaration));
    }
    return functions;
  }

  void addKernel(const DeviceFunction &function, FoundLaunches &launches) {
    const clang::FunctionDecl &kernel = *function.declaration;
    const clang::SourceLocation name = writtenFormOf(kernel).getLocation();
    result.launchKeys.push_back(launchKeyOf(kernel));
    result.kernels.push_back(
        {.symbol = function.symbol,
         .location = locationOf(name, kernel.getASTContext().getSourceManager(), paths),
         .bounds = boundsOf(kernel, paths),
         .launches = launches.byKernel[result.launchKeys.back()]});
  }

  clang::CodeGenerator &generator;
  InstantiationFilter &filter;
  const PathContext &paths;
  const ParseCallbacks &callbacks;
  ParsedFile &result;
};

class DeviceCodeAction : public clang::ASTFrontendAction {
public:
  DeviceCodeAction(llvm::LLVMContext &context, const PathContext &paths, SourceFiles &files,
                   const ErrorCollector &errors, ParseCallbacks callbacks, ParsedFile &result)
      : context(context), paths(paths), files(files), errors(errors), callbacks(callbacks),
        result(result) {}

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef file) override {
    auto generator = clang::CreateLLVMCodeGen(compiler, file, context);
    auto ownedFilter = std::make_unique<InstantiationFilter>();
    filter = ownedFilter.get();
    auto collector =
        std::make_unique<KernelCollector>(*generator, *filter, paths, callbacks, result);
    collector->archConditions.watch(compiler.getPreprocessor());
    compiler.getPreprocessor().setTokenWatcher([this, &compiler](const clang::Token &token) {
      pauseAt(token, compiler.getSourceManager());
    });
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::move(ownedFilter));
    consumers.push_back(std::make_unique<CastAlignment>());
    consumers.push_back(std::make_unique<ErrorRecovery>(*generator, errors));
    consumers.push_back(std::move(generator));
    consumers.push_back(std::move(collector));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

private:
  void pauseAt(const clang::Token &token, const clang::SourceManager &sources) {
    const clang::SourceLocation place = token.getLocation();
    if (!callbacks.pause || token.isAnnotation() || token.is(clang::tok::eof) ||
        place.isInvalid() || !place.isFileID() ||
        !files.freezeUpTo(sources.getCharacterData(place) + token.getLength()))
      return;
    std::exchange(callbacks.pause,
                  nullptr)([&](SourceInput next) { return files.adopt(std::move(next)); });
    filter->skip(files.currentInput().skipped);
    // The text may have been replaced, so Clang must compute the file's line offsets again.
    sources.getSLocEntry(sources.getFileID(place)).getFile().getContentCache().SourceLineCache = {};
  }

  llvm::LLVMContext &context;
  const PathContext &paths;
  SourceFiles &files;
  const ErrorCollector &errors;
  ParseCallbacks callbacks;
  ParsedFile &result;
  InstantiationFilter *filter = nullptr;
};

std::shared_ptr<clang::CompilerInvocation> invocationFor(const Strings &arguments,
                                                         const std::string &folder,
                                                         const SourceInput &input,
                                                         ErrorCollector &errors) {
  std::vector<const char *> argv;
  for (const std::string &argument : arguments)
    argv.push_back(argument.c_str());
  argv.push_back(SourceFiles::entry);
  clang::DiagnosticOptions diagnosticOptions;
  clang::CreateInvocationOptions options;
  // The driver gets a file system of its own, so that its probes are not recorded as lookups.
  options.VFS = llvm::makeIntrusiveRefCnt<SourceFiles>(folder, input);
  options.Diags =
      clang::CompilerInstance::createDiagnostics(*options.VFS, diagnosticOptions, &errors,
                                                 /*ShouldOwnClient=*/false);
  std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(argv, options);
  if (!invocation)
    return nullptr;
  // For optimised NVPTX code the driver allows only line tables, but attribution needs variables.
  clang::CodeGenOptions &code = invocation->getCodeGenOpts();
  code.setDebugInfo(llvm::codegenoptions::DebugInfoConstructor);
  code.setDebugSimpleTemplateNames(llvm::codegenoptions::DebugTemplateNamesKind::Simple);
  code.DebugColumnInfo = true;
  invocation->getLangOpts().GPUAllowDeviceInit = true;
  // The process exits soon, so freeing the AST would only delay the reply.
  invocation->getFrontendOpts().DisableFree = true;
  // With carets on, Clang prints a count of the errors to standard error.
  invocation->getDiagnosticOpts().ShowCarets = false;
  return invocation;
}

/// Clang drops the statements that it rejects, and one of them may have guarded a launch.
void distrustLaunches(ParsedFile &file) {
  vlog("Clang's errors are all outside the kernels' code:{0}", file.errors);
  for (EstimatedKernel &kernel : file.kernels)
    for (KernelLaunch &launch : kernel.launches)
      launch.besideErrors = true;
}

void takeHostSideLaunches(const Strings &arguments, const PathContext &paths,
                          const llvm::IntrusiveRefCntPtr<SourceFiles> &files, ParsedFile &result) {
  ErrorCollector errors(*files, paths);
  if (auto found = findHostSideLaunches(
          invocationFor(hostSideArguments(arguments), paths.folder, files->currentInput(), errors),
          files, paths))
    for (auto [kernel, key] : llvm::zip(result.kernels, result.launchKeys))
      kernel.launches = found->byKernel[key];
}

} // namespace

Expected<ParsedFile> parse(const Strings &arguments, Impersonation impersonation,
                           const PathContext &paths, SourceInput input, llvm::LLVMContext &context,
                           ParseCallbacks callbacks) {
  constexpr unsigned maxAttempts = 4;
  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(paths.folder, std::move(input));
  files->impersonate(impersonation, paths);
  std::string firstErrors;
  for (unsigned attempt = 1;; ++attempt) {
    ErrorCollector errors(*files, paths);
    ParsedFile result;
    if (auto invocation = invocationFor(arguments, paths.folder, files->currentInput(), errors)) {
      clang::CompilerInstance compiler(std::move(invocation));
      compiler.setVirtualFileSystem(files);
      compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
      DeviceCodeAction action(context, paths, *files, errors, callbacks, result);
      compiler.ExecuteAction(action);
    }
    const bool canGoFurther = errors.fixedUp && attempt < maxAttempts;
    if (result.module && !canGoFurther) {
      if (result.needsHostSide)
        takeHostSideLaunches(arguments, paths, files, result);
      result.lookups = files->lookups();
      result.errors = std::move(errors.text);
      if (!result.errors.empty())
        distrustLaunches(result);
      return result;
    }
    if (!canGoFurther) {
      if (firstErrors.empty())
        firstErrors = errors.text;
      if (!files->impersonateLess())
        return failure("Clang cannot parse it:{0}", firstErrors);
      attempt = 0;
    }
    vlog("parsing {0} again {1}, after {2}:{3}", files->currentInput().source,
         canGoFurther ? "with fixups for nvcc's dialect" : "with more of Clang's own macros",
         counted(errors.getNumErrors(), "error"), errors.text);
    callbacks.pause = nullptr;
  }
}

} // namespace cuspill
