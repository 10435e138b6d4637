#include "pressure/EmitPtx.h"

#include "pressure/Libdevice.h"
#include "pressure/LlvmOptions.h"
#include "pressure/Nvptx.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Target/TargetMachine.h>

namespace cuspill {
namespace {

/// The functions that ptxas or the passes below provide.
constexpr StringRef systemCalls[] = {"vprintf", "malloc", "free", "__assertfail", "__nvvm_reflect"};

/// The C++ runtime, which Clang refers to and nvcc does not.
constexpr StringRef runtimeFunctions[] = {"__cxa_pure_virtual", "__cxa_atexit"};

/// The newest PTX ISA that this LLVM knows.
constexpr unsigned newestIsa = 90;

/// Inlines the math routines, which have been calls so far, and tidies up after them.
constexpr const char *mathPasses =
    "globaldce,nvvm-reflect,always-inline,globaldce,function(sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate,indvars),instcombine<no-verify-"
    "fixpoint>,"
    "simplifycfg)";

constexpr LlvmOption lateOptions[] = {
    // nvcc seldom replaces an index with a pointer that steps through the loop.
    {"disable-lsr", "true"},
    // The end of one math routine would sink past the next, and keep its inputs live across that.
    {"instcombine-code-sinking", "false"}};

/// The name of a function that the kernel refers to and that has no definition, or an empty one.
StringRef missingFunctionOf(const llvm::Function &kernel) {
  llvm::SetVector<const llvm::Constant *> reached;
  reached.insert(&kernel);
  const auto addOperands = [&](const llvm::User &user) {
    for (const llvm::Value *operand : user.operand_values())
      if (llvm::isa<llvm::Constant>(operand) && !llvm::isa<llvm::ConstantData>(operand))
        reached.insert(llvm::cast<llvm::Constant>(operand));
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the list
  for (size_t at = 0; at < reached.size(); ++at) {
    const auto *function = llvm::dyn_cast<llvm::Function>(reached[at]);
    if (function == nullptr)
      addOperands(*reached[at]);
    else if (!function->isDeclaration())
      llvm::for_each(llvm::instructions(*function), addOperands);
    else if (!function->isIntrinsic() && !llvm::is_contained(systemCalls, function->getName()))
      return function->getName();
  }
  return "";
}

void defineRuntimeAsEmpty(llvm::Module &module) {
  for (const StringRef name : runtimeFunctions)
    if (llvm::Function *function = module.getFunction(name);
        function && function->isDeclaration()) {
      llvm::Type *result = function->getReturnType();
      function->addFnAttr(llvm::Attribute::AlwaysInline);
      llvm::ReturnInst::Create(module.getContext(),
                               result->isVoidTy() ? nullptr : llvm::Constant::getNullValue(result),
                               llvm::BasicBlock::Create(module.getContext(), "", function));
    }
}

/// Leaves only the wanted kernels visible, so that all that they do not reach is dropped.
void keepOnly(llvm::Module &module, const llvm::StringSet<> &wanted) {
  for (const StringRef list :
       {"llvm.used", "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors"})
    if (llvm::GlobalVariable *variable = module.getNamedGlobal(list))
      variable->eraseFromParent();
  for (llvm::Function &function : module) {
    function.setComdat(nullptr);
    if (isDefinedKernel(function) && !wanted.contains(function.getName()))
      function.deleteBody();
    else if (!isDefinedKernel(function) && !function.isDeclaration())
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }

  for (llvm::GlobalVariable &variable : module.globals()) {
    variable.setComdat(nullptr);
    // Another file may define it. Where a variable is does not change a kernel's registers.
    if (variable.isDeclaration() &&
        variable.getAddressSpace() != llvm::NVPTXAS::ADDRESS_SPACE_SHARED)
      variable.setInitializer(llvm::Constant::getNullValue(variable.getValueType()));
    if (!variable.isDeclaration())
      variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

void setIsa(llvm::Module &module, unsigned isa) {
  for (llvm::Function &function : module)
    if (function.hasFnAttribute("target-features"))
      function.addFnAttr("target-features", formatted("+ptx{0}", std::min(isa, newestIsa)));
}

/// LLVM names only the architectures and the versions that it knows.
std::string withHeader(StringRef ptx, const PtxRequest &request) {
  return formatted(".version {0}.{1}\n.target {2}\n{3}", request.isa / 10, request.isa % 10,
                   request.arch.name(), ptx.substr(ptx.find(".address_size")));
}

} // namespace

Expected<EmittedPtx> emitPtx(const PtxRequest &request) {
  llvm::LLVMContext context;
  auto parsed = llvm::parseBitcodeFile({request.code, "the optimised kernels"}, context);
  if (!parsed)
    return parsed.takeError();
  llvm::Module &module = **parsed;
  if (Error error = linkLibdevice(module, request.libdevice, request.math))
    return error;
  defineRuntimeAsEmpty(module);
  EmittedPtx result;
  llvm::StringSet<> wanted;
  for (const std::string &symbol : request.kernels)
    if (const StringRef missing = missingFunctionOf(*module.getFunction(symbol)); missing.empty())
      wanted.insert(symbol);
    else
      result.incomplete.push_back({symbol, missing.str()});
  if (wanted.empty())
    return result;
  keepOnly(module, wanted);
  setIsa(module, request.isa);

  auto machine = targetMachineFor(module);
  if (!machine)
    return machine.takeError();
  if (Error error = setLlvmOptions(lateOptions))
    return error;
  module.setDataLayout((*machine)->createDataLayout());
  if (Error error = runPasses(module, **machine, [](llvm::PassBuilder &builder, auto &passes) {
        return builder.parsePassPipeline(passes, mathPasses);
      }))
    return error;
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream out(text);
  llvm::legacy::PassManager backEnd;
  if ((*machine)->addPassesToEmitFile(backEnd, out, nullptr, llvm::CodeGenFileType::AssemblyFile))
    return missingFromLlvm("printer for PTX");
  backEnd.run(module);
  result.ptx = withHeader(text, request);
  return result;
}

} // namespace cuspill
