// Device code that gets its registers only when the program runs: OptiX's and NVRTC's.

#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

TEST(RunTimeCode, OptixProgramsGetANoteAndTheOtherKernelsTheirFigures) {
  const Sandbox sandbox;
  sandbox.write("rays.cu", R"(extern "C" __global__ void __raygen__main(unsigned *p) {
    asm("call (%0), _optix_get_launch_index_x, ();" : "=r"(p[0]) :);
  })");
  sandbox.write("_optix_helpers.cu", "__global__ void fill_optix_table(int *p) { *p = 1; }");
  for (const char *pass : {"compiled", "cached"}) {
    const Result result = sandbox.check("--arch sm_90");
    EXPECT_EQ(result.status, 0) << pass << result.err;
    EXPECT_THAT(result.err, HasSubstr("rays.cu is not checked, because it has OptiX programs"));
    EXPECT_THAT(result.json()["kernels"].texts("name"), ElementsAre("fill_optix_table"));
  }
}

TEST(RunTimeCode, OptixProgramsGetTheNoteFromAnEstimateAndFromExplain) {
  const Sandbox sandbox;
  sandbox.write("rays.cu", R"(extern "C" __global__ void __miss__sky() {})");
  sandbox.write("call.cu", R"(extern "C" __device__ void __direct_callable__shade() {})");
  sandbox.write("near.cu", "// __raygen__main\n__global__ void near__miss__() {}");
  const Result estimated = sandbox.check("--arch sm_90 --estimate-only");
  EXPECT_THAT(estimated.err, AllOf(HasSubstr("rays.cu is not checked, because it has OptiX"),
                                   HasSubstr("call.cu is not checked, because it has OptiX")));
  EXPECT_THAT(estimated.json()["kernels"].texts("name"), ElementsAre("near__miss__"));
  const Result explained = sandbox.cuspill("explain rays.cu --arch sm_90");
  EXPECT_EQ(explained.status, 0);
  EXPECT_THAT(explained.err, HasSubstr("it has OptiX programs"));
}

TEST(RunTimeCode, ACallOfNvrtcIsNamedAndAMentionIsNot) {
  const Sandbox sandbox;
  sandbox.write("jit.cu", "#include \"nvrtc.h\"\nvoid build() {\n  nvrtcCompileProgram();\n}\n");
  sandbox.write("nvrtc.h", "void nvrtcCompileProgram();\n");
  sandbox.write("text.cu",
                "// nvrtcCompileProgram()\nauto s = R\"(\nnvrtcCompileProgram()\n)\";\n");
  const Result result = sandbox.check("--arch sm_90 --measure-only");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("jit.cu:3 compiles kernels with NVRTC"), Not(HasSubstr("text.cu"))));
  EXPECT_THAT(sandbox.cuspill("check jit.cu --arch sm_90 --measure-only").out,
              HasSubstr("nothing to check"));
}

} // namespace
} // namespace cuspill::test
