// The readers of ptxas's log, of PTX and of cubins, on input that no working compiler gives.

#include "binary/DeviceObject.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

constexpr StringRef log =
    R"(ptxas warning : Value of threads per SM for entry k is out of range. .minnctapersm will be ignored
ptxas info    : Compiling entry function 'k' for 'sm_90'
ptxas info    : Function properties for k
    8 bytes stack frame, -4 bytes spill stores, 12 bytes spill loads
ptxas info    : Used 64 registers, used 2 barriers, 176 bytes cumulative stack size, 400 bytes smem, 364 bytes cmem[0]
ptxas info    : Function properties for callee
    0 bytes stack frame, 328 bytes spill stores, 340 bytes spill loads
)";

TEST(PtxasLog, ReadsEveryFigure) {
  const LoggedKernel kernel = must(readPtxasLog(log)).kernels.at(0);
  EXPECT_EQ(kernel.figures, (ResourceUsage{64, 176, 400, -4, 12, 2}));
  EXPECT_TRUE(kernel.minBlocksIgnored);
  EXPECT_EQ(kernel.followers.at(0).spillStoreBytes, 328);
}

TEST(PtxasLog, OutputThatIsNotUnderstoodIsAnErrorNeverZeros) {
  for (const auto &[from, to] : {std::pair("64 registers", "64 regs"),
                                 {"Used", "Took"},
                                 {"spill stores", "stores"},
                                 {"400 bytes smem", "400+16 bytes smem"},
                                 {"Function properties for k", ""}})
    EXPECT_THAT(errorOf(readPtxasLog(replaceAll(log, from, to))), HasSubstr("ptxas")) << from;
  EXPECT_THAT(errorOf(readObject({.ptx = ".visible .entry k()\n{\nret;\n}\n"})),
              HasSubstr("no figures"));
}

TEST(Ptx, BracesOfInlineAssemblyDoNotEndAFunction) {
  const PtxModule module = readPtx(R"(
.extern .func (.param .b32 r) far(.param .b32 a);
.extern .shared .align 16 .b8 dynamic[];
.visible .entry k()
.maxntid 32, 4, 1
{
{ .reg .pred p;
@p bra DONE; mov.u32 %r1, dynamic;
DONE:
}
	@%p1 call.uni (r),
	far,
	(a);
}
)",
                                   {});
  const PtxFunction &kernel = module.functions.at("k");
  EXPECT_THAT(kernel.callees, ElementsAre("far"));
  EXPECT_THAT(module.imports, ElementsAre("far"));
  EXPECT_EQ(kernel.bounds.maxThreads, 128U);
  EXPECT_TRUE(kernel.dynamicShared);
}

} // namespace
} // namespace cuspill::test
