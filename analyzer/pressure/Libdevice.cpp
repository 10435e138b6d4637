#include "pressure/Libdevice.h"

#include "pressure/LlvmOptions.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

namespace cuspill {
namespace {

/// The functions that --use_fast_math replaces with their intrinsics.
constexpr StringRef approximated[] = {"sinf", "cosf",   "tanf",   "sincosf", "logf", "log2f",
                                      "expf", "exp10f", "log10f", "powf",    "tanhf"};

/// Clang makes an intrinsic of __builtin_expf and its kin, which the back end cannot lower.
void replaceIntrinsics(llvm::Module &module, const llvm::Module &libdevice) {
  using enum llvm::Intrinsic::IndependentIntrinsics;
  constexpr llvm::Intrinsic::ID unsupported[] = {exp,  exp2,  exp10, log,  log2, log10,
                                                 pow,  sin,   cos,   tan,  asin, acos,
                                                 atan, atan2, sinh,  cosh, tanh};
  for (llvm::Function &intrinsic : llvm::make_early_inc_range(module)) {
    const llvm::Type *type = intrinsic.getReturnType();
    if (!llvm::is_contained(unsupported, intrinsic.getIntrinsicID()) ||
        !(type->isFloatTy() || type->isDoubleTy()))
      continue;
    const std::string name = formatted(
        "__nv_{0}{1}", llvm::Intrinsic::getBaseName(intrinsic.getIntrinsicID()).split('.').second,
        type->isFloatTy() ? "f" : "");
    if (libdevice.getFunction(name) != nullptr)
      intrinsic.replaceAllUsesWith(
          module.getOrInsertFunction(name, intrinsic.getFunctionType()).getCallee());
  }
}

void useFastFunctions(llvm::Module &module, const llvm::Module &libdevice) {
  for (const StringRef name : approximated) {
    const std::string fast = ("__nv_fast_" + name).str();
    if (llvm::Function *precise = module.getFunction(("__nv_" + name).str());
        precise != nullptr && libdevice.getFunction(fast) != nullptr) {
      precise->replaceAllUsesWith(
          module.getOrInsertFunction(fast, precise->getFunctionType()).getCallee());
      precise->eraseFromParent();
    }
  }
}

Error setPrecision(llvm::Module &module, const MathMode &math) {
  module.setModuleFlag(llvm::Module::Override, "nvvm-reflect-ftz",
                       static_cast<uint32_t>(math.flushesDenormals));
  // An imprecise division is div.full, and under --use_fast_math div.approx.
  const StringRef imprecise = math.preciseFunctions ? "1" : "0";
  return setLlvmOptions(
      {{"nvptx-prec-divf32", math.preciseDivision ? "2" : imprecise},
       {"nvptx-prec-sqrtf32", math.preciseSqrt ? "true" : "false"},
       {"nvptx-fma-level", math.contracts ? "2" : "0"},
       {"nvvm-reflect-add", math.preciseDivision ? "__CUDA_PREC_DIV=1" : "__CUDA_PREC_DIV=0"},
       {"nvvm-reflect-add", math.preciseSqrt ? "__CUDA_PREC_SQRT=1" : "__CUDA_PREC_SQRT=0"}});
}

} // namespace

Error linkLibdevice(llvm::Module &module, const std::string &path, const MathMode &math) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> libdevice =
      llvm::getLazyIRFileModule(path, problem, module.getContext());
  if (!libdevice)
    return failure("cannot read {0}: {1}", path, problem.getMessage());
  libdevice->setTargetTriple(module.getTargetTriple());
  libdevice->setDataLayout(module.getDataLayout());
  replaceIntrinsics(module, *libdevice);
  if (!math.preciseFunctions)
    useFastFunctions(module, *libdevice);
  if (llvm::Linker::linkModules(module, std::move(libdevice), llvm::Linker::LinkOnlyNeeded))
    return failure("cannot link {0}", path);
  for (llvm::Function &function : module) {
    if (math.flushesDenormals && !function.isDeclaration())
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    if (!math.contracts)
      for (llvm::Instruction &instruction : llvm::instructions(function))
        if (llvm::isa<llvm::FPMathOperator>(instruction))
          instruction.setHasAllowContract(false);
  }
  return setPrecision(module, math);
}

} // namespace cuspill
