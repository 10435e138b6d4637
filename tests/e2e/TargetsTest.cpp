// Across architectures and toolkits, JIT, and separate compilation.

#include "project/Toolchain.h"
#include "tests/support/Oracle.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

TEST(ArchRegression, ShowsTheTargetsSideBySide) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("arch_regression.cu"));
  const Result result = sandbox.check("k.cu --arch sm_90,sm_120 --measure-only");
  const auto findings = result.json()["findings"].all("check", "cuspill-arch-regression");
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_THAT(findings[0]["message"].text(), HasSubstr("on sm_120, and none on sm_90"));
  EXPECT_THAT(findings[0]["notes"].texts("message"),
              ElementsAre(AllOf(HasSubstr("sm_90: "), HasSubstr("shared memory")),
                          HasSubstr("sm_120: 64 registers")));
  EXPECT_EQ(findings[1]["message"].text(),
            formatted("'mlp_unbounded' needs {0} registers on sm_120, and {1} on sm_90",
                      rowOf(result.target("mlp_unbounded", "sm_120")["measured"])[0],
                      rowOf(result.target("mlp_unbounded")["measured"])[0]));
  EXPECT_THAT(sandbox.check("k.cu --arch sm_80,sm_90 --measure-only").checks(), IsEmpty());
}

TEST(ToolkitRegression, ComparesTwoRealToolkits) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("arch_regression.cu") + caseText("unroll.cu"));
  const std::string older = toolFrom("CUSPILL_TEST_NVCC");
  const Result result = sandbox.check("k.cu --arch sm_120 --nvcc nvcc --nvcc " + older);
  const Json targets = result.json()["kernels"].the("name", "mlp_bounded")["targets"];
  const Strings toolkits = targets.texts("toolkit");
  ASSERT_THAT(toolkits, SizeIs(2));
  EXPECT_EQ(reportedRows(result, "sm_120", toolkits[0]),
            ptxasRows(sandbox, "k.cu -arch=sm_120", older));
  EXPECT_EQ(reportedRows(result, "sm_120", toolkits[1]), ptxasRows(sandbox, "k.cu -arch=sm_120"));
  // unroll_96 differs by a few bytes, which is no finding.
  EXPECT_EQ(result.finding("cuspill-toolkit-regression")["message"].text(),
            formatted("'mlp_bounded' spills {0} bytes per thread on sm_120 with CUDA {1}, and {2} "
                      "on sm_120 with CUDA {3}",
                      rowOf(targets[1]["measured"])[2], toolkits[1],
                      rowOf(targets[0]["measured"])[2], toolkits[0]));
}

TEST(Jit, AssemblesTheEmbeddedPtxForANewerGpu) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "static_assert(__CUDA_ARCH__ <= 800);\n" + caseText("arch_regression.cu"));
  const Result result =
      sandbox.check("k.cu --jit sm_120 -- -gencode arch=compute_75,code=compute_75 -arch=sm_80");
  const Json target = result.target("mlp_bounded", "sm_120");
  EXPECT_TRUE(target["jit"].boolean());
  EXPECT_EQ(target["ptx"].text(), "compute_80");
  EXPECT_EQ(reportedRows(result, "sm_120"),
            ptxasRows(sandbox, "k.cu -arch=compute_80 -code=sm_120"));
  EXPECT_THAT(result.finding("cuspill-register-spill")["message"].text(),
              HasSubstr("sm_120 (JIT from compute_80)"));

  const Result noPtx = sandbox.check("k.cu --jit sm_120 -- -gencode arch=compute_80,code=sm_80");
  EXPECT_EQ(noPtx.status, 2);
  EXPECT_THAT(noPtx.err, HasSubstr("embeds no PTX that runs there"));
}

TEST(Targets, TwoGencodesForOneSmAreBothKept) {
  const Sandbox sandbox;
  sandbox.write(
      "k.cu",
      withChurn(
          "__global__ void k(float *d, int n) { churn<__CUDA_ARCH__ == 800 ? 8 : 28>(d, n); }"));
  const Json targets =
      sandbox
          .check("k.cu -- -gencode arch=compute_80,code=sm_86 -gencode arch=compute_86,code=sm_86")
          .json()["kernels"][0]["targets"];
  EXPECT_THAT(targets.texts("ptx"), ElementsAre("compute_80", "compute_86"));
  EXPECT_LT(rowOf(targets[0]["measured"])[0], rowOf(targets[1]["measured"])[0]);
}

class SeparateCompilation : public testing::Test {
protected:
  void SetUp() override {
    sandbox.write("kernel.cu", R"(__device__ void far(float *, int);
      __global__ void k(float *d, int n) { __shared__ float s[100]; s[n] = 1; __syncthreads(); far(d, s[3]); }
      void host(float *d) { k<<<1, 1024>>>(d, 1); })");
    sandbox.write("heavy.cu",
                  withChurn("__device__ void far(float *d, int n) { churn<120>(d, n); }"));
    sandbox.write("light.cu", "__device__ void far(float *d, int n) { d[n] = 1; }");
  }
  Sandbox sandbox;
};

TEST_F(SeparateCompilation, ReportsNvlinksFiguresWithTheCalleeOfTheSameBuildTarget) {
  sandbox.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
    project(sample CUDA)
    set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
    add_library(other light.cu)
    add_library(app kernel.cu heavy.cu))");
  sandbox.shell(
      R"(cmake -S . -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CUDA_COMPILER="$NVCC" )"
      "-DCMAKE_CUDA_ARCHITECTURES=90");
  const std::string link = sandbox.shell(
      R"("$NVCC" -arch=sm_90 -dc kernel.cu heavy.cu; "$NVCC" -arch=sm_90 -dlink -Xnvlink -v kernel.o heavy.o)");
  const Result result = sandbox.check("kernel.cu -p build");
  const Row row = rowOf(result.target("k")["measured"]);
  EXPECT_EQ(result.target("k")["stage"].text(), "final");
  EXPECT_THAT(link, AllOf(HasSubstr(formatted("used {0} registers", row[0])),
                          HasSubstr(formatted(" {0} stack", row[1]))));
  EXPECT_EQ(row[4], 400);
  EXPECT_THAT(result.checks(), ElementsAre("cuspill-launch-failure"));
}

TEST_F(SeparateCompilation, SaysSoWhereTheLinkCannotBeReconstructed) {
  for (const auto &[files, reason] : {std::pair("kernel.cu", "no file of this run defines 'far'"),
                                      {".", "several files define 'far'"}}) {
    const Result result = sandbox.check(files + std::string(" --arch 90 -- -dc"));
    EXPECT_EQ(result.target("k")["stage"].text(), "before-link");
    EXPECT_THAT(result.err, AllOf(HasSubstr("before the device link"), HasSubstr(reason)));
  }
  EXPECT_EQ(sandbox.check("kernel.cu light.cu --arch 90 -- -dc").target("k")["stage"].text(),
            "final");
}

TEST_F(SeparateCompilation, LinkTimeOptimisationHasNoFinalFigures) {
  const Result result = sandbox.check("kernel.cu heavy.cu -- -dc -dlto -arch=sm_90");
  EXPECT_EQ(result.target("k")["stage"].text(), "before-lto");
  EXPECT_THAT(result.err, HasSubstr("-dlto"));
}

TEST(Jit, ABuildForOneGpuStillEmbedsPortablePtx) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k() {}");
  EXPECT_EQ(sandbox.check("k.cu --measure-only --jit sm_120 -- -arch=sm_90a")
                .target("k", "sm_120")["ptx"]
                .text(),
            "compute_90");
}

/// No toolkit has such an architecture, so scripts present sm_120 under that name.
TEST(Targets, AToolkitAndAnArchitectureNewerThanTheTableLackOnlyTheOccupancy) {
  const Sandbox sandbox;
  const std::string translate = R"sh(for word; do shift; set -- "$@" "$(printf %s "$word" |
      sed 's/\(sm\|compute\)_190/\1_120/')"; done)sh";
  const std::string ptxas =
      must(probeToolchain({.compiler = must(defaultNvcc()), .folder = sandbox.path()})).ptxas;
  sandbox.write("bin/ptxas", "#!/bin/sh\n" + translate + "\nexec '" + ptxas + "' \"$@\"\n");
  const std::string nvcc = sandbox.wrapNvcc(translate + R"sh(
    case "$*" in
    *--list-gpu-code*) echo sm_190 ;;
    *--dryrun*) "$NVCC" "$@" 2>&1 | sed "s|^#\$ PATH=|&$PWD/bin:|; s/VER_MINOR__=[0-9]*/VER_MINOR__=9/" >&2; exit ;;
    esac)sh");
  sandbox.shell("chmod +x bin/ptxas");
  sandbox.write(
      "k.cu",
      withChurn("__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<8>(d, n); }\n"
                "void run() { k<<<1, 1024>>>(nullptr, 1); }\n"));
  sandbox.commit();
  sandbox.edit("k.cu", "churn<8>", "churn<80>");
  const std::string arguments = "k.cu --arch sm_190 --nvcc " + nvcc;
  const Result result = sandbox.check(arguments + " --against HEAD");
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(result.json()["problems"].items(), IsEmpty());
  EXPECT_THAT(result.err, HasSubstr("does not know the limits of sm_190"));
  EXPECT_THAT(reportedRows(result, "sm_190"), ptxasRows(sandbox, "k.cu -arch=sm_120"));
  EXPECT_GT(result.target("k", "sm_190")["estimate"]["registers"].number(), 0);
  EXPECT_THAT(result.checks(),
              AllOf(Contains("cuspill-register-spill"), Contains("cuspill-regression")));
  for (const std::string command : {"check --against HEAD ", "explain "})
    EXPECT_THAT(sandbox.cuspill(command + arguments).out,
                AllOf(HasSubstr("sm_190"), Not(testing::ContainsRegex("[0-9]% (at|→)"))));
}

} // namespace
} // namespace cuspill::test
