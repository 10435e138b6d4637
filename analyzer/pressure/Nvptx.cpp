#include "pressure/Nvptx.h"

#include "pressure/LlvmOptions.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace cuspill {
namespace {

/// The class name of a pass whose time is quadratic in a function's blocks.
constexpr StringRef quadraticPass = "GVNPass";

bool shouldRunPass(StringRef pass, const llvm::Any &code) {
  constexpr size_t maxBlocks = 1500;
  const auto *function = llvm::any_cast<const llvm::Function *>(&code);
  return function == nullptr || pass != quadraticPass || (*function)->size() <= maxBlocks;
}

} // namespace

bool isDefinedKernel(const llvm::Function &function) {
  return function.getCallingConv() == llvm::CallingConv::PTX_Kernel && !function.isDeclaration();
}

Expected<std::shared_ptr<llvm::TargetMachine>> targetMachineFor(const llvm::Module &module) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (target == nullptr)
    return failure("this LLVM has no NVPTX back end: {0}", problem);
  const auto kernel = llvm::find_if(module, isDefinedKernel);
  return std::shared_ptr<llvm::TargetMachine>(target->createTargetMachine(
      module.getTargetTriple(), kernel->getFnAttribute("target-cpu").getValueAsString(),
      kernel->getFnAttribute("target-features").getValueAsString(), {}, std::nullopt, std::nullopt,
      llvm::CodeGenOptLevel::Aggressive));
}

Error runPasses(llvm::Module &module, llvm::TargetMachine &machine, AddPasses add) {

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(shouldRunPass);
  llvm::PassBuilder builder(&machine, {}, std::nullopt, &callbacks);
  if (callbacks.getPassNameForClassName(quadraticPass).empty())
    return missingFromLlvm(formatted("pass {0}", quadraticPass));
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  if (Error error = add(builder, passes))
    return error;
  passes.run(module, modules);
  return Error::success();
}

} // namespace cuspill
