// What nvcc, ptxas and nvlink really do.

#include "project/NvccOptions.h"
#include "project/Toolchain.h"
#include "tests/support/Oracle.h"
#include "tests/support/Snippets.h"

#include <llvm/Support/Regex.h>

namespace cuspill::test {
namespace {

TEST(Ptxas, AKernelThatCannotFitStopsExactlyAtTheCapThatWeCompute) {
  std::string source = withChurn("");
  const Strings attributes{"",
                           "__maxnreg__(72)",
                           "__maxnreg__(24)",
                           "__launch_bounds__(1024, 1)",
                           "__launch_bounds__(640, 1)",
                           "__launch_bounds__(96, 7)",
                           "__launch_bounds__(200, 3)",
                           "__launch_bounds__(384, 1)",
                           "__launch_bounds__(1024, 2)"};
  for (const auto [at, attribute] : llvm::enumerate(attributes))
    source += formatted("__global__ void {0} k{1}(float *d, int n) {{ churn<200>(d, n); }\n",
                        attribute, at);
  for (const Kernel &kernel :
       analysed(source, "--measure-only --arch sm_80,sm_120 -- -maxrregcount=48").report.kernels)
    for (const TargetFacts &facts : kernel.targets)
      EXPECT_EQ(facts.measured->registers, facts.cap.registers)
          << kernel.id.name << " " << facts.target.label();
}

TEST(Ptxas, WithoutAMinimumOfBlocksItMayStopBelowTheCap) {
  const std::string source =
      withChurn("__global__ void __launch_bounds__(512) k(float *d, int n) { churn<SIZE>(d, n); }");
  EXPECT_GT(analysed(source, "-- -DSIZE=80 -maxrregcount=48").facts().measured->registers, 80U);
  EXPECT_THAT(analysed(source, "--arch 80 -- -DSIZE=200").notes("cuspill-register-spill"),
              Contains(HasSubstr("caps it at 128 registers, but ptxas chose to stop at")));
}

TEST(Ptxas, SpillMarksAddUpToTheSpilledBytes) {
  const Snippet snippet = analysed(
      withChurn("__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<96>(d, n); }"),
      "--measure-only --arch sm_80,sm_90,sm_120");
  for (const TargetFacts &facts : snippet.report.kernels.at(0).targets) {
    int instructions = 0;
    for (const SpillLine &line : facts.measured->spillLines)
      instructions += static_cast<int>(line.instructions);
    // An instruction moves one, two or four registers.
    const int bytes = facts.measured->spillStoreBytes + facts.measured->spillLoadBytes;
    EXPECT_LE(4 * instructions, bytes);
    EXPECT_GE(16 * instructions, bytes);
  }
}

TEST(Ptxas, FiguresEqualThoseOfAPlainCompileWithTheSameFlags) {
  Sandbox sandbox;
  sandbox.write("k.cu", caseText("math.cu") + withChurn(R"(
    __device__ __noinline__ void heavy(float *d, int n) { churn<80>(d, n); }
    __global__ void __launch_bounds__(1024) caller(float *d, int n) { __shared__ float s[99]; s[n] = 1; heavy(d + int(s[1]), n); })"));
  for (const std::string flags :
       {"--use_fast_math", "-prec-div=false -fmad=false", "-Xptxas -O1,-maxrregcount=32"})
    EXPECT_EQ(reportedRows(sandbox.check("k.cu --measure-only --arch sm_90 -- " + flags), "sm_90"),
              ptxasRows(sandbox, "k.cu -arch=sm_90 " + flags))
        << flags;
}

TEST(Ptxas, WarningsAsErrorsAndSilencedWarningsChangeNothing) {
  const std::string source = withChurn("__global__ void __launch_bounds__(1024, 4) k(float *d, int "
                                       "n) { int unused; churn<96>(d, n); }");
  const Strings plain = analysed(source, "--measure-only").findings();
  EXPECT_THAT(plain, UnorderedElementsAre(HasSubstr("launch-bounds"), HasSubstr("register-spill")));
  EXPECT_EQ(analysed(source, "--measure-only -- -Werror all-warnings -Xptxas -warn-spills,-Werror")
                .findings(),
            plain);
  EXPECT_EQ(analysed(source, "--measure-only -- -w -Xptxas -w").findings(), plain);
}

TEST(Nvcc, FlagsInItsEnvironmentVariablesCountOnce) {
  Sandbox sandbox;
  sandbox.write("k.cu", withChurn("__global__ void k(float *d, int n) { churn<SIZE>(d, n); }"));
  sandbox.environment["NVCC_PREPEND_FLAGS"] = "-DSIZE=48";
  sandbox.environment["NVCC_APPEND_FLAGS"] = "-maxrregcount=32 -gencode arch=compute_86,code=sm_86";
  const Json target = sandbox.check("k.cu").target("k", "sm_86");
  EXPECT_EQ(target["measured"]["registers"].number(), 32);
  EXPECT_TRUE(target["estimate"]["spill"].boolean());
}

TEST(Nvcc, MacroValuesReachBothSidesAlike) {
  const Snippet snippet = analysed(
      R"(
    constexpr int list[] = {LIST}, hosted[] = {HOSTED};
    static_assert(sizeof list == 8 && sizeof hosted == 12 && sizeof TEXT == 6 && A == 1 && B == 2);
    static_assert(sizeof QUOTED == 3 && sizeof TWICE == 4);
    __global__ void k() {})",
      R"(-- '-DQUOTED=\\"ab\\"' '-Xcompiler=-DTWICE=\\\\\\"abc\\\\\\"'
         '-DLIST=1\\,2' '-DTEXT="a, b!"' -DA,B=2 -Xcompiler '-fPIC -DHOSTED=1\\,2\\,3')");
  EXPECT_TRUE(snippet.facts().estimate && snippet.facts().measured);
}

TEST(Nvcc, EveryOptionInItsHelpHasARowWithTheRightArity) {
  const Sandbox sandbox;
  const llvm::Regex heading(R"(^(--[^ ]+)( [^ (].*[^ ])? *\((-[^ ]+)\) *$)");
  Strings nvccs = installedNvccs(); // with the newest, that of environment.yml
  llvm::append_values(nvccs, toolFrom("CUSPILL_TEST_NVCC"), toolFrom("CUSPILL_TEST_OLDEST_NVCC"));
  for (const std::string &nvcc : nvccs) {
    const std::string help = sandbox.shell('"' + nvcc + "\" --help");
    unsigned options = 0;
    for (const StringRef line : linesOf(help)) {
      llvm::SmallVector<StringRef> parts;
      if (!heading.match(line, &parts))
        continue;
      ++options;
      const NvccOption *option = matchNvccOption(parts[1]).option;
      ASSERT_NE(option, nullptr) << line.str();
      EXPECT_EQ(option->shortName, parts[3]) << line.str();
      if (!parts[2].empty())
        EXPECT_NE(option->arity, Arity::None) << line.str();
    }
    EXPECT_GT(options, 100U);
  }
}

} // namespace
} // namespace cuspill::test
