// Each expected count is derived from the IR, and the comments say which values make it up.
#include "pressure/Pressure.h"

#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace cuspill::test {
namespace {

struct Setting {
  RematPolicy remat = RematPolicy::Full;
  unsigned arch = 90;
  MathMode math;
};

/// The figures of a FunctionPressure, without its pointers into the module.
struct Registers {
  unsigned peak = 0;
  unsigned rescheduled = 0;
};

/// The pressure in the IR's function @k.
Registers registersIn(StringRef ir, Setting setting = {}) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseAssemblyString(ir, problem, context);
  if (!module || llvm::verifyModule(*module, &llvm::errs())) {
    ADD_FAILURE() << "invalid IR: " << problem.getMessage().str();
    return {};
  }
  PressureAnalysis analysis(architectureOf(Arch{setting.arch}), setting.math);
  const FunctionPressure &pressure = analysis.of(*module->getFunction("k"), setting.remat);
  return {pressure.peak.registers, pressure.rescheduled};
}

unsigned peakIn(StringRef ir, Setting setting = {}) { return registersIn(ir, setting).peak; }

std::string kernel(StringRef body) {
  return "define ptx_kernel void @k(ptr %p, ptr %q, ptr %r, i32 %n) {" + body.str() +
         "\nret void }\n";
}

const char *const loadsFirst = R"(
  %a = load float, ptr %p
  %b = load float, ptr %q
  %c = load float, ptr %r
  %ab = fadd float %a, %b
  %abc = fadd float %ab, %c
  store float %abc, ptr %p)";

const char *const loadsWhenNeeded = R"(
  %a = load float, ptr %p
  %b = load float, ptr %q
  %ab = fadd float %a, %b
  %c = load float, ptr %r
  %abc = fadd float %ab, %c
  store float %abc, ptr %p)";

TEST(Liveness, AValueIsLiveFromItsDefinitionToItsLastUse) {
  EXPECT_EQ(peakIn(kernel(loadsFirst)), 3U);      // a, b, c
  EXPECT_EQ(peakIn(kernel(loadsWhenNeeded)), 2U); // a, b; then ab, c
}

TEST(Liveness, SchedulingMovesLoadsButNotAcrossAStore) {
  EXPECT_EQ(registersIn(kernel(loadsFirst)).rescheduled, 2U);
  EXPECT_EQ(registersIn(kernel(loadsWhenNeeded), {.remat = RematPolicy::None}).rescheduled, 3U);
  const auto withStoreBefore = [](const std::string &value, StringRef body) {
    return kernel(replaceAll(body, value + " = ", "store float 0.0, ptr %q\n" + value + " = "));
  };
  EXPECT_EQ(registersIn(withStoreBefore("%ab", loadsFirst)).rescheduled, 3U); // c cannot sink
  EXPECT_EQ(
      registersIn(withStoreBefore("%c", loadsWhenNeeded), {.remat = RematPolicy::None}).rescheduled,
      2U); // c cannot rise
}

TEST(Liveness, AValueFillsOneRegisterForEach32Bits) {
  const auto twoOf = [](StringRef type) {
    return peakIn(kernel(replaceAll(R"(
      %a = load TYPE, ptr %p
      %b = load TYPE, ptr %q
      store TYPE %a, ptr %q
      store TYPE %b, ptr %p)",
                                    "TYPE", type)));
  };
  EXPECT_EQ(twoOf("half"), 2U);
  EXPECT_EQ(twoOf("i32"), 2U);
  EXPECT_EQ(twoOf("i64"), 4U);
  EXPECT_EQ(twoOf("double"), 4U);
  EXPECT_EQ(twoOf("ptr addrspace(1)"), 4U);
  EXPECT_EQ(twoOf("ptr addrspace(3)"), 2U); // A shared-memory address has 32 bits.
  EXPECT_EQ(twoOf("<4 x float>"), 8U);
}

TEST(Liveness, PredicatesFillNoRegister) {
  const std::string predicates = kernel(R"(
    %a = load float, ptr %p
    %x = fcmp olt float %a, 1.0
    %b = load float, ptr %q
    %y = fcmp olt float %b, 1.0
    %c = load float, ptr %r
    %z = fcmp olt float %c, 1.0
    store i1 %x, ptr %p
    store i1 %y, ptr %q
    store i1 %z, ptr %r)");
  EXPECT_EQ(peakIn(predicates), 1U); // one load at a time
  EXPECT_EQ(peakIn(replaceAll(replaceAll(predicates, "fcmp olt", "fadd"), "i1", "float")), 3U);
}

TEST(Liveness, KernelParametersFillNoRegister) {
  const std::string ir = R"(
    define ptx_kernel void @k(ptr %p, float %a, double %b) {
      store float %a, ptr %p
      store double %b, ptr %p
      ret void
    })";
  EXPECT_EQ(peakIn(ir), 0U);
  EXPECT_EQ(peakIn(replaceAll(ir, "ptx_kernel", "")), 5U); // p (2), a, b (2)
}

TEST(Liveness, AValueThatIsUsedAfterALoopIsLiveAcrossIt) {
  const std::string ir = kernel(R"(
    entry:
      %kept = load float, ptr %p
      ;before
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %sum = phi float [0.0, %entry], [%more, %loop]
      %x = load volatile float, ptr %q
      %more = fadd float %sum, %x
      %next = add i32 %i, 1
      %done = icmp eq i32 %next, %n
      br i1 %done, label %exit, label %loop
    exit:
      ;after
      store float %more, ptr %q)");
  const std::string after = replaceAll(ir, ";after", "store float %kept, ptr %r");
  EXPECT_EQ(peakIn(after), 3U);                               // kept, sum, x; i is uniform
  EXPECT_EQ(peakIn(after, {.remat = RematPolicy::None}), 4U); // kept, sum, x, i
  const std::string before = replaceAll(ir, ";before", "store float %kept, ptr %r");
  EXPECT_EQ(peakIn(before), 2U); // sum, x
}

TEST(Liveness, UniformIntegersLiveInUniformRegisters) {
  const std::string ir = kernel(R"(
    %a = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
    %b = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
    %x = udiv i32 %a, %n
    %y = udiv i32 %b, %n
    store i32 %x, ptr %p
    store i32 %y, ptr %q)");
  EXPECT_EQ(peakIn(ir), 0U);
  EXPECT_EQ(peakIn(replaceAll(ir, "ctaid.y", "tid.y")), 1U); // b, then y
  EXPECT_EQ(peakIn(ir, {.arch = 70}), 2U);                   // Volta has no uniform registers.
}

TEST(Liveness, AnAddressIsRematerialisedFromItsOneVaryingInput) {
  const std::string ir = kernel(R"(
    %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %j = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
    %a = getelementptr [8 x float], ptr %p, i32 %i, i32 0
    %b = getelementptr [8 x float], ptr %q, i32 %i, i32 0
    %c = getelementptr [8 x float], ptr %r, i32 %i, i32 0
    store float 0.0, ptr %a
    store float 0.0, ptr %b
    store float 0.0, ptr %c)");
  EXPECT_EQ(peakIn(ir), 1U);                                // i
  EXPECT_EQ(peakIn(ir, {.remat = RematPolicy::None}), 6U);  // a, b and c, 2 each
  EXPECT_EQ(peakIn(replaceAll(ir, "i32 0", "i32 %j")), 6U); // With two inputs, each is kept.
}

TEST(Liveness, AConstantOffsetFoldsIntoTheAddressingMode) {
  const std::string ir = kernel(R"(
    %base = load ptr, ptr %p
    %a = getelementptr float, ptr %base, i32 1
    %b = getelementptr double, ptr %base, i32 1
    store float 0.0, ptr %a
    store float 0.0, ptr %b)");
  const Setting noRemat{.remat = RematPolicy::None};
  EXPECT_EQ(peakIn(ir, noRemat), 2U);                                // base
  EXPECT_EQ(peakIn(replaceAll(ir, "i32 1", "i32 %n"), noRemat), 4U); // a, b
}

TEST(Liveness, AnOutOfLineCalleeAddsItsPeakToWhatIsLiveAcrossTheCall) {
  const std::string caller = kernel(R"(
    %kept = load float, ptr %p
    %sum = call float @add3(float 1.0, float 2.0, float 3.0)
    store float %sum, ptr %q
    store float %kept, ptr %r)");
  const std::string callee = R"(
    define float @add3(float %a, float %b, float %c) {
      %ab = fadd float %a, %b
      %abc = fadd float %ab, %c
      ret float %abc
    })";
  EXPECT_EQ(peakIn(caller + callee), 6U); // kept, the return address (2), a, b, c
  EXPECT_EQ(peakIn(replaceAll(caller, "store float %kept", "store float 0.0") + callee), 5U);
  EXPECT_EQ(peakIn(caller + "declare float @add3(float, float, float)"), 2U); // kept, sum
}

TEST(Liveness, APreciseDivisionAddsItsTemporaries) {
  const std::string ir = kernel(replaceAll(loadsFirst, "%ab = fadd", "%ab = fdiv"));
  EXPECT_EQ(peakIn(ir), 9U);                                       // c, and 8 for the division
  EXPECT_EQ(peakIn(ir, {.math = {.preciseDivision = false}}), 3U); // a, b, c
}

} // namespace
} // namespace cuspill::test
