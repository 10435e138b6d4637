#include "pressure/Pipeline.h"

#include "pressure/Addresses.h"
#include "pressure/Copies.h"
#include "pressure/Libdevice.h"
#include "pressure/LlvmOptions.h"
#include "pressure/MathCost.h"
#include "pressure/Nvptx.h"
#include "pressure/Rematerialise.h"
#include "pressure/Unrolling.h"
#include "support/Log.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Passes/PassBuilder.h>

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Target/TargetMachine.h>

namespace cuspill {
namespace {

/// nvcc inlines nearly everything that is not marked __noinline__.
constexpr const char *inlineThreshold = "200000";

constexpr LlvmOption llvmOptions[] = {
    // Without this, the inliner gives up on a large callee before it reads that callee's threshold.
    {"inline-cost-full", "true"},

};

#define COMBINE "instcombine<no-verify-fixpoint>,"
#define SIMPLIFY "simplifycfg<switch-range-to-icmp;hoist-common-insts>,"
#define HOIST "loop-mssa(licm<allowspeculation>),"

/// It inlines first, and then optimises each kernel once. LLVM's -O3 would optimise the code again
/// at each level of inlining, and has passes that nvcc lacks, such as the one that merges loads
/// from two branches into one from a generic address.
// clang-format off
constexpr const char *pipeline =
    "globaldce,nvvm-reflect,"
    "function(store-initialisers,lower-expect,simplifycfg,sroa,early-cse),"
    "ipsccp,globalopt,"
    "cgscc(devirt<4>(inline,function-attrs,function(sroa,early-cse," COMBINE "simplifycfg))),"
    "globaldce,"
    "function(sroa,simplify-addresses,early-cse<memssa>," SIMPLIFY COMBINE "tailcallelim,"
      // Loops with constant bounds go, and their arrays move to registers.
      "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,"
        "licm<allowspeculation>,simple-loop-unswitch<trivial>)," SIMPLIFY COMBINE
      "loop(indvars,loop-deletion),unroll-fully,sroa,"
      "simplify-addresses,gvn,sccp,bdce," COMBINE "adce,memcpyopt,dse," HOIST SIMPLIFY COMBINE
      // That may have made more bounds constant.
      "loop(loop-rotate,indvars,loop-deletion),unroll-fully,sroa,"
      "lower-constant-intrinsics,infer-alignment,vector-copies,sroa,infer-alignment," COMBINE SIMPLIFY
      "unroll-partly," COMBINE HOIST "div-rem-pairs," SIMPLIFY
      // Addresses get their memory space, and the form base + constant.
      "sroa,infer-address-spaces," COMBINE "separate-const-offset-from-gep,early-cse,rematerialise,dce),"
    // A __restrict__ parameter that is only read is loaded through the read-only cache.
    "cgscc(function-attrs)";
// clang-format on

#undef COMBINE
#undef SIMPLIFY
#undef HOIST

bool addOwnPass(StringRef name, llvm::FunctionPassManager &passes,
                llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
  if (name == "unroll-fully")
    passes.addPass(UnrollLikeNvcc(UnrollLikeNvcc::Stage::Full));
  else if (name == "unroll-partly")
    passes.addPass(UnrollLikeNvcc(UnrollLikeNvcc::Stage::Partial));
  else if (name == "store-initialisers")
    passes.addPass(StoreInitialisers());
  else if (name == "simplify-addresses")
    passes.addPass(SimplifyAddresses());
  else if (name == "rematerialise")
    passes.addPass(Rematerialise());
  else if (name == "vector-copies")
    passes.addPass(VectorCopies());
  else
    return false;
  return true;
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

void makePure(llvm::Function &function) {
  // A part of the routine is for other math modes.
  const unsigned size = function.getInstructionCount() * 7 / 10;
  function.deleteBody();
  function.setAttributes({});
  function.addFnAttr(inlinedSizeAttribute, std::to_string(size));
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  for (llvm::User *user : function.users())
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(user))
      call->setAttributes({});
}

/// LLVM cannot count the iterations of a loop with an asm statement or a barrier, since either may
/// never return. nvcc can.
void prepareCalls(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    // Clang's vector atomics are asm statements that claim to have no effect.
    const auto *assembly =
        call ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
    if (assembly != nullptr && assembly->getAsmString().starts_with("atom.")) {
      call->setMemoryEffects(llvm::MemoryEffects::unknown());
      call->setCalledOperand(
          llvm::InlineAsm::get(assembly->getFunctionType(), assembly->getAsmString(),
                               assembly->getConstraintString(), /*hasSideEffects=*/true));
    }
    if (call != nullptr && !call->doesNotReturn())
      call->addFnAttr(llvm::Attribute::WillReturn);
  }
}

/// Removes internal linkage, which would let the optimiser specialise a function for its callers. A
/// kernel's code then does not depend on which other kernels the module has.
void prepareFunctions(llvm::Module &module) {
  if (llvm::GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations"))
    annotations->eraseFromParent();
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.hasLocalLinkage() && !variable.isConstant())
      variable.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  for (llvm::Function &function : module) {
    prepareCalls(function);
    function.setComdat(nullptr);
    if (isCostedByTable(function.getName())) {
      makePure(function);
    } else if (!function.isDeclaration() &&
               function.getCallingConv() != llvm::CallingConv::PTX_Kernel) {
      function.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
      function.addFnAttr("function-inline-threshold", inlineThreshold);
    } else if (!function.isDeclaration()) {
      function.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }
}

} // namespace

Error optimise(llvm::Module &module, const std::string &libdevice, const MathMode &math) {
  const PhaseTimer timer("optimising");
  auto machine = targetMachineFor(module);
  if (!machine)
    return machine.takeError();
  if (Error error = setLlvmOptions(llvmOptions))
    return error;
  defineSinCos(module, "");
  defineSinCos(module, "f");
  if (Error error = linkLibdevice(module, libdevice, math))
    return error;
  prepareFunctions(module);
  // Shared memory has 32-bit addresses, so an index into it needs no widening.
  module.setDataLayout((*machine)->createDataLayout().getStringRepresentation() +
                       "-p3:64:64:64:32");
  return runPasses(module, **machine,
                   [](llvm::PassBuilder &builder, llvm::ModulePassManager &passes) {
                     builder.registerPipelineParsingCallback(addOwnPass);
                     return builder.parsePassPipeline(passes, pipeline);
                   });
}

} // namespace cuspill
