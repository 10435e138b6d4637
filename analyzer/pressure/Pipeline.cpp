#include "pressure/Pipeline.h"

#include "pressure/LlvmOptions.h"
#include "pressure/MathCost.h"
#include "pressure/Unrolling.h"
#include "support/Log.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

namespace cuspill {
namespace {

/// nvcc inlines nearly everything that is not marked __noinline__.
constexpr const char *inlineThreshold = "200000";

constexpr LlvmOption llvmOptions[] = {
    // Without this, the inliner gives up on a large callee before it reads that callee's threshold.
    {"inline-cost-full", "true"},
    {"unroll-threshold", "700"},
    {"pragma-unroll-threshold", "1000000"},
    {"pragma-unroll-full-max-iterations", "16384"},
    {"unroll-max-count", "4"},
    {"unroll-max-upperbound", "32"},
};

/// These passes of the NVPTX back end run after -O3, to give addresses the form base + constant.
constexpr const char *addressPasses =
    "function(sroa,infer-address-spaces,separate-const-offset-from-gep,early-cse,dce)";

/// The class names of the passes whose time is quadratic in a function's blocks.
constexpr StringRef quadraticPasses[] = {"GVNPass", "JumpThreadingPass"};

Error initialiseLlvm() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  return setLlvmOptions(llvmOptions);
}

/// sincos returns through pointers, which would put its caller's variables in memory.
void defineSinCos(llvm::Module &module, const std::string &suffix) {
  llvm::Function *both = module.getFunction("__nv_sincos" + suffix);
  if (both == nullptr || !both->isDeclaration())
    return;
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", both));
  llvm::Value *angle = both->getArg(0);
  for (const auto &[name, result] : {std::pair("__nv_sin", 1), std::pair("__nv_cos", 2)}) {
    const auto part = module.getOrInsertFunction(name + suffix, angle->getType(), angle->getType());
    builder.CreateStore(builder.CreateCall(part, angle), both->getArg(result));
  }
  builder.CreateRetVoid();
}

Error linkLibdevice(llvm::Module &module, const std::string &path) {
  defineSinCos(module, "");
  defineSinCos(module, "f");
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> libdevice =
      llvm::getLazyIRFileModule(path, problem, module.getContext());
  if (!libdevice)
    return failure("cannot read {0}: {1}", path, problem.getMessage());
  libdevice->setTargetTriple(module.getTargetTriple());
  libdevice->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(libdevice), llvm::Linker::LinkOnlyNeeded))
    return failure("cannot link {0}", path);
  return Error::success();
}

void makePure(llvm::Function &function) {
  function.deleteBody();
  function.setAttributes({});
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  for (llvm::User *user : function.users())
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(user))
      call->setAttributes({});
}

/// Removes internal linkage, which would let the optimiser specialise a function for its callers. A
/// kernel's code then does not depend on which other kernels the module has.
void prepareFunctions(llvm::Module &module) {
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.hasLocalLinkage() && !variable.isConstant())
      variable.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  for (llvm::Function &function : module) {
    if (isCostedByTable(function.getName())) {
      makePure(function);
    } else if (!function.isDeclaration() &&
               function.getCallingConv() != llvm::CallingConv::PTX_Kernel) {
      function.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
      function.setComdat(nullptr);
      function.addFnAttr("function-inline-threshold", inlineThreshold);
    } else if (!function.isDeclaration()) {
      function.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }
}

/// Skips the quadratic passes on a huge function.
bool shouldRunPass(StringRef pass, const llvm::Any &code) {
  constexpr size_t maxBlocks = 1500;
  const auto *function = llvm::any_cast<const llvm::Function *>(&code);
  return function == nullptr || !llvm::is_contained(quadraticPasses, pass) ||
         (*function)->size() <= maxBlocks;
}

Expected<std::unique_ptr<llvm::TargetMachine>> targetMachineFor(const llvm::Module &module) {
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (target == nullptr)
    return failure("this LLVM has no NVPTX back end: {0}", problem);
  const auto kernel = llvm::find_if(module, [](const llvm::Function &function) {
    return function.getCallingConv() == llvm::CallingConv::PTX_Kernel && !function.isDeclaration();
  });
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      module.getTargetTriple(), kernel->getFnAttribute("target-cpu").getValueAsString(),
      kernel->getFnAttribute("target-features").getValueAsString(), {}, std::nullopt));
}

} // namespace

Error optimise(llvm::Module &module, const std::string &libdevice) {
  const PhaseTimer timer("optimising");
  if (Error error = initialiseLlvm())
    return error;
  auto machine = targetMachineFor(module);
  if (!machine)
    return machine.takeError();
  if (Error error = linkLibdevice(module, libdevice))
    return error;
  prepareFunctions(module);

  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(shouldRunPass);
  llvm::PassBuilder builder(machine->get(), tuning, std::nullopt, &callbacks);
  for (const StringRef pass : quadraticPasses)
    if (callbacks.getPassNameForClassName(pass).empty())
      return missingFromLlvm(formatted("pass {0}", pass));
  builder.registerLateLoopOptimizationsEPCallback(
      [](llvm::LoopPassManager &each, llvm::OptimizationLevel) {
        each.addPass(UnrollForArrays());
      });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  passes.addPass(llvm::GlobalDCEPass());
  // Parsing the pipeline name default<O3> instead would turn the vectorisers on again.
  passes.addPass(builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3));
  if (Error error = builder.parsePassPipeline(passes, addressPasses))
    return error;
  passes.run(module, modules);
  return Error::success();
}

} // namespace cuspill
