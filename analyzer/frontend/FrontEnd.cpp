#include "frontend/FrontEnd.h"

#include "frontend/ArchConditions.h"
#include "frontend/FindKernelLaunches.h"
#include "frontend/FindOutline.h"
#include "frontend/Locations.h"
#include "frontend/SourceFiles.h"
#include "support/Log.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/LexDiagnostic.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>

#include <set>

namespace cuspill {
namespace {

std::optional<FixupKind> fixupFor(unsigned diagnostic) {
  switch (diagnostic) {
  case clang::diag::err_shared_var_init:
    return FixupKind::SharedInitialiser;
  case clang::diag::err_pragma_loop_precedes_nonloop:
  case clang::diag::err_pragma_loop_compatibility:
  case clang::diag::err_pragma_loop_invalid_argument_type:
  case clang::diag::err_requires_positive_value:
    return FixupKind::UnrollPragma;
  case clang::diag::err_pp_file_not_found:
  case clang::diag::err_pp_hash_error:
    return FixupKind::NvccMacro;
  case clang::diag::err_deduction_guide_target_attr:
    return FixupKind::DeductionGuide;
  case clang::diag::err_asm_invalid_escape:
    return FixupKind::AssemblyRegister;
  case clang::diag::err_asm_invalid_operand_number:
    return FixupKind::AssemblyOperand;
  case clang::diag::err_expected:
    return FixupKind::AssemblyComma;
  default:
    return std::nullopt;
  }
}

/// Keeps the text of the first errors, and applies any fixup for an error to the next attempt.
class ErrorCollector : public clang::DiagnosticConsumer {
public:
  ErrorCollector(SourceFiles &files, const PathContext &paths) : files(files), paths(paths) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &info) override {
    constexpr unsigned maxErrorsShown = 3;
    if (level < clang::DiagnosticsEngine::Error)
      return;
    DiagnosticConsumer::HandleDiagnostic(level, info);
    llvm::SmallString<128> message;
    info.FormatDiagnostic(message);
    std::string place;
    if (info.getLocation().isValid() && info.hasSourceManager()) {
      const clang::SourceManager &sources = info.getSourceManager();
      const Location at = locationOf(info.getLocation(), sources, paths);
      place = formatted("{0}:{1}:{2}: ", at.file, at.line, at.column);
      const auto fixup = fixupFor(info.getID());
      // The text of an asm often comes from a macro, and must be fixed up where it is spelt.
      const bool inAssembly = fixup == FixupKind::AssemblyRegister ||
                              fixup == FixupKind::AssemblyComma ||
                              fixup == FixupKind::AssemblyOperand;
      const clang::SourceLocation inFile = inAssembly ? sources.getSpellingLoc(info.getLocation())
                                                      : sources.getFileLoc(info.getLocation());
      // Each instantiation repeats the error, and the fixup must not move on to another line.
      if (fixup && fixupLocations.insert(inFile).second)
        fixedUp |= files.fixUp(*fixup, sources.getFilename(inFile), sources.getFileOffset(inFile));
    }
    if (getNumErrors() <= maxErrorsShown)
      errors += formatted("\n  {0}error: {1}", place, message.str().take_front(400));
  }

  std::string errors;
  bool fixedUp = false;

private:
  SourceFiles &files;
  const PathContext &paths;
  std::set<clang::SourceLocation> fixupLocations;
};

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
  KernelCollector(clang::CodeGenerator &generator, const PathContext &paths,
                  const ParseCallbacks &callbacks, ParsedFile &result)
      : generator(generator), paths(paths), callbacks(callbacks), result(result) {}

  void HandleTranslationUnit(clang::ASTContext &ast) override {
    if (ast.getDiagnostics().hasErrorOccurred() || generator.GetModule() == nullptr)
      return;
    auto launches = findKernelLaunches(ast, archConditions, paths);
    const std::vector<DeviceFunction> functions = deviceFunctions();
    for (const DeviceFunction &function : functions)
      if (function.isKernel)
        addKernel(function, std::move(launches[function.declaration->getCanonicalDecl()]));
    result.outline = findOutline(generatedFunctions(), ast, paths);
    if (callbacks.inspect)
      callbacks.inspect(functions);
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

  void addKernel(const DeviceFunction &function, std::vector<KernelLaunch> launches) {
    const clang::FunctionDecl &kernel = *function.declaration;
    const clang::FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
    const clang::SourceLocation name = (pattern ? *pattern : kernel).getLocation();
    result.kernels.push_back(
        {.symbol = function.symbol,
         .location = locationOf(name, kernel.getASTContext().getSourceManager(), paths),
         .bounds = boundsOf(kernel, paths),
         .launches = std::move(launches)});
  }

  clang::CodeGenerator &generator;
  const PathContext &paths;
  const ParseCallbacks &callbacks;
  ParsedFile &result;
};

class DeviceCodeAction : public clang::ASTFrontendAction {
public:
  DeviceCodeAction(llvm::LLVMContext &context, const PathContext &paths, SourceFiles &files,
                   ParseCallbacks callbacks, ParsedFile &result)
      : context(context), paths(paths), files(files), callbacks(callbacks), result(result) {}

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef file) override {
    auto generator = clang::CreateLLVMCodeGen(compiler, file, context);
    auto collector = std::make_unique<KernelCollector>(*generator, paths, callbacks, result);
    collector->archConditions.watch(compiler.getPreprocessor());
    compiler.getPreprocessor().setTokenWatcher([this, &compiler](const clang::Token &token) {
      pauseAt(token, compiler.getSourceManager());
    });
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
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
    // The text may have been replaced, so Clang must compute the file's line offsets again.
    sources.getSLocEntry(sources.getFileID(place)).getFile().getContentCache().SourceLineCache = {};
  }

  llvm::LLVMContext &context;
  const PathContext &paths;
  SourceFiles &files;
  ParseCallbacks callbacks;
  ParsedFile &result;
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

} // namespace

Expected<ParsedFile> parse(const Strings &arguments, const PathContext &paths, SourceInput input,
                           llvm::LLVMContext &context, ParseCallbacks callbacks) {
  constexpr unsigned maxAttempts = 4;
  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(paths.folder, std::move(input));
  for (unsigned attempt = 1;; ++attempt) {
    ErrorCollector errors(*files, paths);
    ParsedFile result;
    if (auto invocation = invocationFor(arguments, paths.folder, files->currentInput(), errors)) {
      clang::CompilerInstance compiler(std::move(invocation));
      compiler.setVirtualFileSystem(files);
      compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
      DeviceCodeAction action(context, paths, *files, callbacks, result);
      compiler.ExecuteAction(action);
    }
    if (result.module && errors.getNumErrors() == 0) {
      result.lookups = files->lookups();
      return result;
    }
    if (!errors.fixedUp || attempt == maxAttempts)
      return failure("Clang cannot parse it:{0}", errors.errors);
    vlog("parsing {0} again with fixups for nvcc's dialect, after {1}:{2}",
         files->currentInput().source, counted(errors.getNumErrors(), "error"), errors.errors);
    callbacks.pause = nullptr;
  }
}

} // namespace cuspill
