#include "tests/e2e/Gate.h"

namespace cuspill::test {
namespace {

class Baselines : public Gate {
protected:
  void record(const std::string &arguments = ".") const {
    const Result result = sandbox.cuspill("baseline -o base.yaml " + arguments);
    ASSERT_EQ(result.status, 0) << result.err;
  }
  Result compare(const std::string &arguments = ".") const {
    return sandbox.check("--baseline base.yaml " + arguments);
  }
};

TEST_F(Baselines, OldFindingsStayOutOfTheWay) {
  record();
  const Result result = compare(". --fail-on warning");
  expectQuiet(result);
  EXPECT_THAT(changesIn(result), IsEmpty());
  EXPECT_EQ(result.json()["baseline"]["known_findings"].number(), 3);
  EXPECT_THAT(compare(". --show-known").checks(), Contains("cuspill-register-spill"));
}

TEST_F(Baselines, AHeaderEditThatSpillsFailsAndSaysWhy) {
  record();
  sandbox.edit("churn.cuh", "tile = 48", "tile = 80");
  const Result result = compare("churn.cuh");
  const Json finding = regressionIn(result);
  const int spill = result.target("fits")["measured"]["spill_store_bytes"].number();
  EXPECT_THAT(finding["message"].text(),
              HasSubstr(formatted(
                  "'fits' is worse than its baseline on sm_90: spills 0 → {0} bytes", spill)));
  EXPECT_THAT(finding["notes"].texts("message"), Contains(HasSubstr("all 80 elements of 'held'")));
  EXPECT_THAT(changesIn(result), ElementsAre("worse fits"));
  EXPECT_THAT(sandbox.cuspill("check --baseline base.yaml").out,
              HasSubstr(formatted("0 → {0}", spill)));
  EXPECT_EQ(compare(". --estimate-only").status, 0);
}

TEST_F(Baselines, DriftPassesAndALostOccupancyStepFails) {
  sandbox.edit("churn.cuh", "tile = 48", "tile = 20");
  record("fits.cu");
  sandbox.edit("churn.cuh", "tile = 20", "tile = 12");
  const Result drift = compare("fits.cu");
  expectQuiet(drift);
  EXPECT_THAT(changesIn(drift), ElementsAre("changed fits"));
  sandbox.edit("churn.cuh", "tile = 12", "tile = 48");
  EXPECT_THAT(regressionIn(compare("fits.cu"))["message"].text(),
              HasSubstr("occupancy 100% → 50% (2 → 1 blocks of 1024 threads)"));
  sandbox.write(".cuspill.yaml", "architectures: sm_90\ntolerances: {occupancy: 50}");
  expectQuiet(compare("fits.cu"));
}

TEST_F(Baselines, WithoutABlockSizeNoneIsGuessed) {
  sandbox.edit("fits.cu", "__launch_bounds__(1024)", "");
  record("fits.cu");
  sandbox.edit("churn.cuh", "tile = 48", "tile = 80");
  const Result result = compare("fits.cu");
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(result.target("fits")["occupancy"].isNull());
  EXPECT_THAT(result.finding("cuspill-regression")["message"].text(),
              HasSubstr("largest block that can start 1024 → 640"));
}

TEST_F(Baselines, AGrownSpillFailsUnlessItIsTolerated) {
  record("old.cu");
  sandbox.edit("old.cu", "churn<96>", "churn<98>");
  EXPECT_THAT(regressionIn(compare("old.cu"))["message"].text(), HasSubstr("spills"));
  sandbox.write(".cuspill.yaml",
                "architectures: sm_90\nkernels: [{match: old, tolerances: {spill-bytes: 100}}]");
  expectQuiet(compare("old.cu"));
}

TEST_F(Baselines, APrintfWarnsAndDoesNotFail) {
  sandbox.edit("churn.cuh", "tile = 48", "tile = 4");
  record("fits.cu");
  sandbox.edit("fits.cu", "d[1] = 1;", R"(printf("%d", n);)");
  sandbox.write("fits.cu", "#include <cstdio>\n" + sandbox.read("fits.cu"));
  const Result result = compare("fits.cu");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.finding("cuspill-regression")["message"].text(), HasSubstr("for printf"));
}

TEST_F(Baselines, NewImprovedAndRemovedKernels) {
  record();
  sandbox.edit("old.cu", "churn<96>", "churn<70>");
  sandbox.shell("rm fits.cu");
  sandbox.write("new.cu",
                "#include \"churn.cuh\"\n__global__ void harmless() {}\n"
                "__global__ void __maxnreg__(32) greedy(double *v, int w) { double r[24];\n"
                "_Pragma(\"unroll\") for (int j = 0; j < 24; j++) r[j] = v[blockIdx.x + 24 * j];\n"
                "_Pragma(\"unroll 1\") while (w--) { _Pragma(\"unroll\") for (int j = 1; j < 24; "
                "j++) r[j] -= r[j - 1] * v[j]; }\n"
                "_Pragma(\"unroll\") for (int j = 0; j < 24; j++) v[j] = r[j]; }");
  const Result result = compare();
  EXPECT_THAT(regressionIn(result)["message"].text(), HasSubstr("the new kernel 'greedy' spills"));
  EXPECT_THAT(changesIn(result),
              ElementsAre("new greedy", "new harmless", "improved (anonymous namespace)::old",
                          "removed fits"));
  EXPECT_THAT(changesIn(compare("old.cu")), ElementsAre("improved (anonymous namespace)::old"));
}

TEST_F(Baselines, ALaunchThatNoLongerStartsIsNotAnOldFinding) {
  sandbox.edit("old.cu", "__launch_bounds__(1024)", "");
  sandbox.edit("old.cu", "<<<1, n>>>", "<<<1, 256>>>");
  record("old.cu");
  sandbox.edit("old.cu", "<<<1, 256>>>", "<<<1, 1024>>>");
  EXPECT_THAT(compare("old.cu").checks(), ElementsAre("cuspill-launch-failure"));
}

TEST_F(Baselines, IdentitySurvivesMovesAnotherCheckoutAndANewParameter) {
  record();
  const Sandbox other("elsewhere");
  other.shell(formatted("cp -r '{0}/.' .; mkdir src; mv old.cu src/renamed.cu", sandbox.path()));
  other.edit("src/renamed.cu", "#include \"churn.cuh\"", "\n\n\n#include \"../churn.cuh\"");
  other.edit("src/renamed.cu", "old(float *d, int n)", "old(float *d, int n, bool = true)");
  for (const char *selection : {".", "src/renamed.cu"}) {
    const Result result = other.check(selection + std::string(" --baseline base.yaml"));
    expectQuiet(result);
    EXPECT_THAT(changesIn(result), IsEmpty());
  }
}

TEST_F(Baselines, IdentitySurvivesAnInsertedLambda) {
  sandbox.write("apply.cu", R"(#include "churn.cuh"
    template <class F> __global__ void __launch_bounds__(1024) apply(F f) { f(); }
    void host(float *d, int n) {
      // here
      apply<<<1, n>>>([=] __device__() { churn<96>(d, n); });
    })");
  record("apply.cu -- --extended-lambda");
  sandbox.edit("apply.cu", "// here", "apply<<<1, n>>>([=] __device__() { d[n] = 1; });");
  const Result result = compare("apply.cu -- --extended-lambda");
  expectQuiet(result);
  EXPECT_THAT(changesIn(result), ElementsAre(HasSubstr("new apply<")));
}

TEST_F(Baselines, AnotherToolkitOrOtherFlagsAreSaidToBeSoAndNotBlamed) {
  sandbox.write("mlp.cu", caseText("arch_regression.cu"));
  record("mlp.cu --arch 120 --nvcc " + toolFrom("CUSPILL_TEST_NVCC"));
  const Result toolkit = compare("mlp.cu --arch 120");
  EXPECT_EQ(toolkit.status, 0);
  EXPECT_THAT(toolkit.json()["findings"].all("check", "cuspill-regression").at(0)["message"].text(),
              HasSubstr("another toolkit"));

  sandbox.edit("fits.cu", "__launch_bounds__(1024)", "");
  record("fits.cu");
  const Result flags = compare("fits.cu -- -maxrregcount=32");
  EXPECT_EQ(flags.status, 0);
  EXPECT_THAT(flags.err, HasSubstr("other flags (without --maxrregcount=32)"));
  EXPECT_THAT(compare("old.cu --arch 80").err, HasSubstr("no figures for sm_80"));
}

TEST_F(Baselines, AnUpdateKeepsTheOtherFilesAndArchitectures) {
  record(". --arch 80,90");
  const std::string whole = sandbox.read("base.yaml");
  EXPECT_THAT(whole, Not(HasSubstr(sandbox.path())));
  record("old.cu");
  EXPECT_EQ(sandbox.read("base.yaml"), whole);

  sandbox.edit("fits.cu", "churn<tile>", "churn<80>");
  sandbox.edit("old.cu", "churn<96>", "broken");
  EXPECT_EQ(sandbox.cuspill("baseline . -o base.yaml").status, 2);
  sandbox.edit("old.cu", "broken", "churn<96>");
  const Result result = compare();
  expectQuiet(result);
  EXPECT_THAT(changesIn(result), IsEmpty());
}

TEST_F(Baselines, AMissingOrDamagedOneIsTroubleAndIsNotOverwritten) {
  EXPECT_EQ(compare().status, 2);
  EXPECT_THAT(compare().err, HasSubstr("cuspill baseline -o base.yaml"));
  record("fits.cu");
  sandbox.edit("base.yaml", "complete: true", "");
  const std::string damaged = sandbox.read("base.yaml");
  EXPECT_EQ(compare().status, 2);
  EXPECT_THAT(compare().err, HasSubstr("cut off"));
  EXPECT_EQ(sandbox.cuspill("baseline . -o base.yaml").status, 2);
  EXPECT_EQ(sandbox.read("base.yaml"), damaged);
}

TEST_F(Baselines, NoToleranceLetsALaunchStopStarting) {
  sandbox.write(".cuspill.yaml", "architectures: sm_90\ntolerances: {occupancy: 100}\n");
  sandbox.edit("fits.cu", "__launch_bounds__(1024)", "");
  sandbox.edit("fits.cu", "}\n", "}\nvoid host(float *d) { fits<<<1, 1024>>>(d, 1); }\n");
  record("fits.cu");
  sandbox.edit("churn.cuh", "tile = 48", "tile = 80");
  // Without Clang the recorded launch stands in.
  EXPECT_THAT(regressionIn(compare("fits.cu --measure-only"))["message"].text(),
              HasSubstr("1 → 0 blocks of 1024 threads"));
}

TEST_F(Baselines, MoreDynamicSharedMemoryAtOneOfTwoLaunchesLosesAStep) {
  sandbox.write("k.cu", R"(
    __global__ void k(int *p) { extern __shared__ int s[]; s[p[0]] = 1; __syncthreads(); p[1] = s[0]; }
    void host(int *p, int n) { k<<<1, 256, 1024>>>(p); k<<<1, 256, 2048>>>(p); })");
  record("k.cu");
  sandbox.edit("k.cu", "2048", "48000");
  EXPECT_THAT(regressionIn(compare("k.cu"))["message"].text(), HasSubstr("occupancy 100% → 50%"));
  sandbox.edit("k.cu", "48000", "n");
  expectQuiet(compare("k.cu"));
}

TEST_F(Baselines, ARecursiveCalleesStackCounts) {
  sandbox.write("k.cu", R"(
    __device__ __noinline__ int walk(int *p, int n) {
      int seen[16] = {}; ++seen[p[n]]; return n == 0 ? 1 : walk(p, n - 1) * seen[p[0]] + walk(p, n / 2); }
    __global__ void k(int *p) { *p = walk(p, p[1]); })");
  record("k.cu");
  sandbox.edit("k.cu", "seen[16]", "seen[64]");
  EXPECT_THAT(regressionIn(compare("k.cu"))["message"].text(),
              HasSubstr("one frame of each callee"));
}

TEST_F(Baselines, ASourceThatWasNeverRecordedIsSaidToBeSo) {
  record("fits.cu");
  EXPECT_THAT(compare().err, HasSubstr("the baseline has nothing of old.cu"));
}

TEST_F(Baselines, TheConfigurationCanNameIt) {
  record();
  sandbox.write(".cuspill.yaml", "architectures: sm_90\nbaseline: base.yaml\n");
  expectQuiet(sandbox.check("old.cu"));
  EXPECT_THAT(sandbox.check("old.cu --no-baseline").checks(), Contains("cuspill-register-spill"));
}

} // namespace
} // namespace cuspill::test
