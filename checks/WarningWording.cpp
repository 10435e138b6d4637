#include "checks/WarningWording.h"

namespace cuspill {
namespace {

using Kind = CompilerWarning::Kind;

struct WarningText {
  Kind kind;
  /// It follows what ptxas has done.
  StringRef reason;
  StringRef cure;
};

constexpr WarningText texts[] = {
    {Kind::WgmmaRegisters, "for want of registers",
     "all accumulators in flight must fit in registers at once: use fewer or smaller tiles, fewer "
     "threads per block, or setmaxnreg"},
    {Kind::WgmmaCall, "because a function call crosses their pipeline",
     "remove this call, such as a printf or an assert, or inline its function"},
    {Kind::WgmmaOperands, "because another instruction touches their registers while they run",
     "do not read or write an accumulator or an input between wgmma.fence and wgmma.wait_group"},
    {Kind::WgmmaDivergence, "because they are on a divergent path",
     "make the branch around them uniform, as by taking the warpgroup's index from __shfl_sync"},
    {Kind::BudgetUnknownEntry, "because it cannot tell the register count at entry", ""},
    {Kind::BudgetCall, "because the kernel calls an external function",
     "remove this call, such as a printf or an assert"},
    {Kind::BudgetSeparate, "because the code is compiled separately",
     "compile this file without -rdc"},
    {Kind::BudgetDebug, "in a debug build", "compile this file without -G"},
    {Kind::BudgetTooLow, "because a branch needs more registers than its count",
     "raise the count of the setmaxnreg.dec"},
};

const WarningText *textOf(const CompilerWarning &warning) {
  const auto *found = std::ranges::find(texts, warning.kind, &WarningText::kind);
  return found == std::end(texts) ? nullptr : found;
}

/// "std::multiplies<float>::operator()" from nvcc's spelling, which has spaces and parameters.
std::string hostFunctionOf(const CompilerWarning &warning) {
  const std::string name =
      replaceAll(replaceAll(warning.text, " ::", "::"), "operator ", "operator");
  const size_t from = name.find("operator()");
  return shortened(
      StringRef(name)
          .substr(0, name.find('(', from == std::string::npos ? 0 : name.find(')', from)))
          .trim());
}

} // namespace

std::string describeWarning(const CompilerWarning &warning, const Kernel &kernel) {
  const std::string name = quotedName(kernel);
  if (warning.kind == Kind::HostCall)
    return formatted("nvcc drops this call of the host function '{0}', and the code that depends "
                     "on it, from {1}",
                     hostFunctionOf(warning),
                     warning.attributed ? name : "any kernel that reaches it");
  const WarningText *text = textOf(warning);
  if (text == nullptr)
    return formatted("ptxas reports a potential performance loss in {0}{1}: {2}",
                     warning.attributed ? "" : "the file of ", name, warning.text);
  return formatted(warning.ignoresBudgets() ? "ptxas ignores setmaxnreg in {0} {1}"
                                            : "ptxas serialises the wgmma instructions of {0} {1}",
                   name, text->reason);
}

std::vector<Note> warningNotes(const CompilerWarning &warning, const Kernel &kernel,
                               const TargetFacts &facts) {
  std::vector<Note> notes;
  if (warning.kind == Kind::HostCall) {
    const bool isConstexpr = warning.code == "20013" || warning.code == "20015";
    notes.push_back({isConstexpr ? "the function is constexpr, so --expt-relaxed-constexpr lets "
                                   "device code call it"
                                 : "declare the function __host__ __device__, or keep the call out "
                                   "of device code with #ifndef __CUDA_ARCH__"});
    notes.push_back({"the kernel's figures are those of the code that is left", kernel.location});
    return notes;
  }
  if (warning.kind == Kind::BudgetUnknownEntry) {
    const LaunchBounds &bounds = facts.bounds;
    notes.push_back(
        {bounds.maxThreads == 0
             ? "give the kernel __launch_bounds__(threads, 1), which fixes that count"
             : formatted("write {0}: without a minimum of blocks that count is not fixed",
                         LaunchBounds{bounds.maxThreads, 1}.spelling()),
         bounds.location.known() ? bounds.location : kernel.location});
    return notes;
  }
  if (warning.kind == Kind::WgmmaRegisters) {
    notes.push_back(capNote(kernel, facts));
    llvm::append_range(notes, llvm::ArrayRef(causeNotes(facts)).take_front(1));
  }
  if (const WarningText *text = textOf(warning))
    notes.push_back({text->cure.str()});
  return notes;
}

} // namespace cuspill
