// What is read from the compilers' messages and from PTX about warnings, budgets and stacks.

#include "binary/DeviceObject.h"
#include "gpu/RegisterCap.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

using Kind = CompilerWarning::Kind;

std::string logOf(const Strings &kernels) {
  std::string log;
  for (const std::string &kernel : kernels)
    log += formatted("ptxas info    : Compiling entry function '{0}' for 'sm_90a'\n"
                     "ptxas info    : Function properties for {0}\n"
                     "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
                     "ptxas info    : Used 168 registers\n",
                     kernel);
  return log;
}

std::string entry(StringRef name, StringRef directives, StringRef body) {
  return (".visible .entry " + name + "()\n" + directives + "\n{\n" + body + "\nret;\n}\n").str();
}

TEST(PerformanceLoss, AnUnknownMessageKeepsItsWordsAndItsFunction) {
  const auto messages = readPerformanceLosses(
      "ptxas info    : (C9999) Potential Performance Loss: tcgen09 is slow in the function 'k'\n"
      "ptxas info    : (C7511) Potential Performance Loss: wgmma.mma_async instructions are "
      "serialized due to insufficient register resources for the function 'g'\n");
  ASSERT_THAT(messages, SizeIs(2));
  EXPECT_EQ(messages[0].warning,
            (CompilerWarning{.kind = Kind::Unknown, .code = "C9999", .text = "tcgen09 is slow"}));
  EXPECT_EQ(messages[0].function, "k");
  EXPECT_EQ(messages[1].warning.kind, Kind::WgmmaRegisters);
  EXPECT_EQ(messages[1].function, "g");
}

TEST(PerformanceLoss, AMessageWithNoFunctionGoesToTheKernelThatExplainsIt) {
  constexpr StringRef budget = "setmaxnreg.dec.sync.aligned.u32 40;";
  const DeviceObject object = must(readObject(
      {.ptx = entry("fixed", ".maxntid 384\n.minnctapersm 1", budget) +
              entry("loose", ".maxntid 384", budget) + entry("plain", "", ""),
       .log = "ptxas info    : (C7508) Potential Performance Loss: 'setmaxnreg' ignored; unable to "
              "determine register count at entry.\n" +
              logOf({"fixed", "loose", "plain"})}));
  std::vector<std::pair<size_t, size_t>> warningsAndBudgets;
  for (const MeasuredKernel &kernel : kernelsOf(object))
    warningsAndBudgets.emplace_back(kernel.measurement.warnings.size(),
                                    kernel.measurement.budgets.size());
  EXPECT_THAT(warningsAndBudgets,
              ElementsAre(testing::Pair(0, 1), testing::Pair(1, 0), testing::Pair(0, 0)));
}

TEST(HostCall, RepeatsAreOneWarningAndOtherWarningsAreNone) {
  const auto calls = readHostCalls(
      R"log(/p/k.cu(5): warning #20013-D: calling a constexpr __host__ function("f") from a __host__ __device__ function("g") is not allowed.
          detected during instantiation of "float g<T>(T) [with T=float]" at line 9 of /p/use.cu
/p/k.cu(5): warning #20013-D: calling a constexpr __host__ function("ns::f(float)") from a __host__ __device__ function("g<float> ") is not allowed.
/p/k.cu(7): warning #177-D: variable "x" was declared but never referenced
)log",
      {"/p", "/p"});
  ASSERT_THAT(calls, SizeIs(1));
  EXPECT_EQ(calls[0].warning,
            (CompilerWarning{Kind::HostCall, "20013", "ns::f(float)", {"k.cu", 5}}));
  EXPECT_THAT(calls[0].instantiatedAt, ElementsAre(Location{"use.cu", 9}));
}

std::vector<unsigned> budgetsWhen(StringRef condition) {
  const std::string body = condition.str() + "\n@%p1 bra $L1;\n"
                                             "setmaxnreg.inc.sync.aligned.u32 240;\nret;\n$L1:\n"
                                             "setmaxnreg.dec.sync.aligned.u32 24;";
  std::vector<unsigned> budgets =
      readPtx(entry("k", "", body), {}).functions.at("k").warpgroupBudgets;
  budgets.resize(3);
  return budgets;
}

TEST(WarpgroupBudgets, FollowTheThreadIndexThroughAShuffle) {
  EXPECT_THAT(budgetsWhen("mov.u32 %r1, %tid.x;\nsetp.lt.u32 %p1, %r1, 128;"),
              ElementsAre(24, 240, 240));
  EXPECT_THAT(budgetsWhen("mov.u32 %r1, %tid.x;\nshr.u32 %r2, %r1, 7;\n"
                          "shfl.sync.idx.b32 %r3|%p2, %r2, 0, 31, -1;\nsetp.eq.s32 %p1, %r3, 2;"),
              ElementsAre(240, 240, 24));
}

TEST(WarpgroupBudgets, AreUnknownUnderABranchOnData) {
  EXPECT_THAT(budgetsWhen("ld.global.u32 %r1, [%rd1];\nsetp.lt.u32 %p1, %r1, 128;"), Each(0U));
}

TEST(RegisterCap, PtxasBoundsApplyUnlessSomethingElseSetsTheCap) {
  using Origin = RegisterCap::Origin;
  const auto capOf = [](const LaunchBounds &bounds, unsigned flag, const PtxasLimits &options) {
    const RegisterCap cap = registerCap(architectureOf({90}), bounds, flag, options);
    return std::pair(cap.registers, cap.origin);
  };
  EXPECT_THAT(capOf({}, 0, {1024}), testing::Pair(64, Origin::PtxasBounds));
  EXPECT_THAT(capOf({512}, 0, {0, 4}), testing::Pair(32, Origin::PtxasBounds));
  EXPECT_THAT(capOf({512}, 0, {1024}), testing::Pair(128, Origin::LaunchBounds));
  EXPECT_THAT(capOf({}, 40, {1024}), testing::Pair(40, Origin::MaxRRegCount));
  EXPECT_THAT(capOf({512}, 40, {.overrideAttributes = true}),
              testing::Pair(40, Origin::MaxRRegCount));
}

} // namespace
} // namespace cuspill::test
