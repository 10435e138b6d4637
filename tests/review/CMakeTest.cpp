#include "tests/review/Samples.h"

namespace cuspill::test {
namespace {

ProcessOutput configure(const Sandbox &sandbox, StringRef generator) {
  return runIn(sandbox, {CUSPILL_CMAKE, "-S", ".", "-B", "../build dir", "-G", generator.str(),
                         std::string("-DCMAKE_PREFIX_PATH=") + CUSPILL_BINARY_DIR,
                         "-DCMAKE_CUDA_COMPILER=" + sandbox.environment.at("NVCC").value_or(""),
                         "-DCMAKE_CUDA_ARCHITECTURES=90"});
}

ProcessOutput build(const Sandbox &sandbox, StringRef target) {
  return runIn(sandbox, {CUSPILL_CMAKE, "--build", "../build dir", "--target", target.str()});
}

ProcessOutput ctest(const Sandbox &sandbox) {
  return runIn(sandbox, {CUSPILL_CTEST, "--test-dir", "../build dir", "-L", "cuspill",
                         "--no-tests=error", "--output-on-failure"});
}

void writeKernel(const Sandbox &sandbox, StringRef file, StringRef name) {
  sandbox.write(file, "__global__ void " + name.str() + "(int *p) { *p = 1; }\n");
}

class CMakePackage : public testing::TestWithParam<const char *> {};

TEST_P(CMakePackage, TheTargetAndTheTestFailOnceAKernelSpills) {
  const Sandbox sandbox("a project");
  sandbox.shell("cp -r '" + sourcePath("tests/review/sample") + "'/. . && git init -q .");
  sandbox.write("kernels/tile.h", withChurn("constexpr int tile = 16;\n"));
  sandbox.write("kernels/smooth.cu", "#include \"tile.h\"\n"
                                     "__global__ void __launch_bounds__(THREADS, 2)\n"
                                     "smooth(float *d, int n) { churn<tile>(d, n); }\n");
  writeKernel(sandbox, "kernels/as_cuda.cpp", "as_cuda");
  writeKernel(sandbox, "kernels/generated.cu.in", "generated");
  writeKernel(sandbox, "kernels/chosen.cu", "chosen");
  writeKernel(sandbox, "late.cu", "late");
  writeKernel(sandbox, "unchecked.cu", "unchecked");
  const ProcessOutput configured = configure(sandbox, GetParam());
  ASSERT_EQ(configured.status, 0) << configured.err;

  const ProcessOutput recorded = build(sandbox, "kernels-cuspill-baseline");
  ASSERT_EQ(recorded.status, 0) << recorded.out << recorded.err;
  const ProcessOutput passing = ctest(sandbox);
  EXPECT_EQ(passing.status, 0) << passing.out;
  EXPECT_THAT(Json::parse(sandbox.read("../build dir/kernels.json"))["kernels"].texts("name"),
              UnorderedElementsAre("smooth", "as_cuda", "generated", "chosen", "late"));

  sandbox.edit("kernels/tile.h", "tile = 16", "tile = 40");
  for (const ProcessOutput &failing : {ctest(sandbox), build(sandbox, "kernels-cuspill")}) {
    EXPECT_NE(failing.status, 0);
    EXPECT_THAT(failing.out, HasSubstr("error: 'smooth' is worse than its baseline on sm_90"));
  }
  EXPECT_THAT(sandbox.read("../build dir/kernels.md"), HasSubstr("1 kernel is worse"));
}

INSTANTIATE_TEST_SUITE_P(Generators, CMakePackage, testing::Values("Ninja", "Unix Makefiles"),
                         [](const auto &info) { return replaceAll(info.param, " ", ""); });

constexpr StringRef preamble = "cmake_minimum_required(VERSION 3.22)\n";

TEST(CMakeArguments, ReachCuspill) {
  const Sandbox sandbox;
  commitProject(sandbox);
  commitSpill(sandbox);
  sandbox.write("CMakeLists.txt", preamble.str() + R"(project(p LANGUAGES CUDA)
      find_package(cuspill REQUIRED)
      add_library(k OBJECT kernels.cu)
      cuspill_check(TARGET k NAME gate ALL ARCHITECTURES 80 AGAINST HEAD~ FAIL_ON never
                    OPTIONS --measure-only --format json -o gate.json)
      cuspill_check(TARGET k FAIL_ON warning OPTIONS --measure-only)
      add_library(none INTERFACE "$<$<BOOL:OFF>:absent.cu>")
      cuspill_check(TARGET none))");
  const ProcessOutput configured = configure(sandbox, "Ninja");
  ASSERT_EQ(configured.status, 0) << configured.err;
  const ProcessOutput all = build(sandbox, "all");
  ASSERT_EQ(all.status, 0) << all.out;
  const Json report = Json::parse(sandbox.read("../build dir/gate.json"));
  EXPECT_THAT(report["findings"].the("check", "cuspill-regression")["archs"].texts(),
              ElementsAre("sm_80"));
  EXPECT_TRUE(report["kernels"][0]["targets"][0]["estimate"].isNull());
  const ProcessOutput strict = build(sandbox, "k-cuspill");
  EXPECT_NE(strict.status, 0);
  EXPECT_THAT(strict.out, HasSubstr("warning: 'old' spills"));
  const ProcessOutput none = build(sandbox, "none-cuspill");
  EXPECT_NE(none.status, 0);
  EXPECT_THAT(none.err, HasSubstr("any CUDA source of none"));
}

TEST(CMakeArguments, MistakesStopTheConfiguration) {
  const std::pair<const char *, const char *> mistakes[] = {
      {"", "TARGET must name a target"},
      {"TARGET missing", "not 'missing'"},
      {"TARGET host FAILON never", "unknown arguments: FAILON"},
      {"TARGET host BASELINE", "no value follows BASELINE"},
      {"TARGET host BASELINE a AGAINST b", "cannot be given together"},
      {"TARGET host", "host has no CUDA source"}};
  const Sandbox sandbox;
  sandbox.write("host.h", "");
  for (const auto &[arguments, complaint] : mistakes) {
    sandbox.write("CMakeLists.txt", preamble.str() + formatted(R"(project(p LANGUAGES NONE)
        find_package(cuspill REQUIRED)
        add_library(host INTERFACE host.h)
        cuspill_check({0}))",
                                                               arguments));
    const ProcessOutput configured = configure(sandbox, "Ninja");
    EXPECT_NE(configured.status, 0) << arguments;
    EXPECT_THAT(configured.err, HasSubstr(complaint));
  }
}

} // namespace
} // namespace cuspill::test
