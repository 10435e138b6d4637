#include "commands/Request.h"
#include "compile/Compile.h"
#include "engine/AssembledEstimate.h"
#include "engine/Plan.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

std::string figuresIn(const Json &figures, StringRef spillKey) {
  return formatted("{0} registers, {1} bytes of stack, {2}", figures["registers"].number(),
                   figures["stack_bytes"].number(),
                   figures[spillKey].number() > 0 ? "spills" : "fits");
}

/// Expects that each kernel's assembled estimate is what nvcc and ptxas give.
void expectExact(StringRef source, StringRef arguments = "--arch 90") {
  const Sandbox sandbox;
  sandbox.write("k.cu", source);
  const Json estimated = sandbox.check("k.cu --estimate-only " + arguments.str()).json()["kernels"];
  const Json measured = sandbox.check("k.cu --measure-only " + arguments.str()).json()["kernels"];
  ASSERT_THAT(measured.items(), Not(IsEmpty()));
  for (const Json &kernel : measured.items()) {
    const Json estimate = estimated.the("name", kernel["name"].text())["targets"][0]["estimate"];
    EXPECT_EQ(estimate["method"].text(), "assembled");
    EXPECT_EQ(figuresIn(estimate, "spill_bytes"),
              figuresIn(kernel["targets"][0]["measured"], "spill_store_bytes"))
        << kernel["name"].text() << " " << arguments.str();
  }
}

constexpr const char *math = R"(
__global__ void sine(float *p) { p[0] = sinf(p[1]); }
__global__ void quotient(float *p) { p[0] = p[1] / p[2]; }
__global__ void root(float *p) { p[0] = sqrtf(p[1]); })";

TEST(Assembled, HonoursTheMathFlags) {
  expectExact(math, "--arch 90 -- --use_fast_math");
  expectExact(StringRef(math).split("}\n").second, "--arch 90");
  expectExact(StringRef(math).split("}\n").second,
              "--arch 90 -- -prec-div=false -prec-sqrt=false -ftz=true -fmad=false");
}

TEST(Assembled, HonoursEachKindOfCap) {
  const Snippet snippet =
      analysed(withChurn(R"(
__global__ void __launch_bounds__(512, 2) bounded(float *d, int n) { churn<80>(d, n); }
__global__ void __maxnreg__(40) attribute(float *d, int n) { churn<80>(d, n); }
__global__ void option(float *d, int n) { churn<80>(d, n); })"),
               "--estimate-only -- -maxrregcount=48 -Xptxas=-Werror,--warn-on-spills");
  for (const auto &[kernel, cap] :
       {std::pair("bounded", 64U), {"attribute", 40U}, {"option", 48U}}) {
    const Estimate &estimate = *snippet.facts(kernel).estimate;
    EXPECT_EQ(std::tie(estimate.method, estimate.registers, estimate.high, estimate.spill),
              std::tuple(EstimateMethod::Assembled, cap, cap, true))
        << kernel;
  }
}

TEST(Assembled, HonoursSetmaxnreg) {
  const std::string source = caseText("machine-code/setmaxnreg_producer.cu");
  const Snippet tight = analysed(source, "--estimate-only --arch 90a");
  EXPECT_EQ(tight.facts("pipeline").estimate->method, EstimateMethod::Assembled);
  EXPECT_TRUE(tight.facts("pipeline").estimate->spill);
  const Snippet roomy = analysed(source, "--estimate-only --arch 90a -- -DMENDED");
  EXPECT_FALSE(roomy.facts("pipeline").estimate->spill);
}

TEST(Assembled, LlvmsPtxHasTheAccessesOfNvccs) {
  const Sandbox sandbox;
  sandbox.write("k.cu", R"(
__global__ void strided(const double *a, double *out, int n) {
  double sum = 0;
  for (int i = threadIdx.x; i < n; i += 32) sum += a[i];
  out[threadIdx.x] = sum;
}
__global__ void copy(const int4 *from, int4 *to) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void cast(const float *from, float *to) {
  __shared__ float tile[1024];
  *(float4 *)&tile[4 * threadIdx.x] = *(const float4 *)&from[4 * threadIdx.x];
  __syncthreads();
  reinterpret_cast<float4 &>(to[4 * threadIdx.x]) = reinterpret_cast<float4 &>(tile[4 * threadIdx.y]);
}
__global__ void offsets(float *p) {
  for (int i = 0; i < 4; ++i) asm volatile("// %0" ::"r"(unsigned(__cvta_generic_to_shared(p + 64 * i))));
}
__global__ void unused(float4 *p, float4 x) { atomicAdd(p, x); })");
  Settings settings = defaultSettings(executable());
  settings.cacheFolder.clear();
  const Context context(settings);
  const Plan plan =
      select(context, {.paths = {sandbox.path("k.cu")}, .overrides = {.archs = {Arch{90}}}});
  const Job &job = plan.units.at(0).jobs.at(0);
  const std::string ours = must(estimatedPtxOf(context, job)).first;
  const std::string theirs = must(compile(job, context.cache)).ptx;
  for (const StringRef instruction : {"ld.global", "ld.global.v4", "st.global.v4", "ld.shared.v4",
                                      "st.shared.v4", "cvta.to.shared", "nounroll", "atom."})
    EXPECT_EQ(StringRef(ours).count(instruction), StringRef(theirs).count(instruction))
        << instruction.str();
}

TEST(Assembled, TakesTheBuiltinsThatOnlyNvccHas) {
  const Snippet snippet = analysed(R"(#include <cooperative_groups.h>
#include <cuda/barrier>
__global__ void lane(unsigned *p) { asm("mov.u32 %0, %laneid;" : "=r"(p[0])); }
__global__ void cluster(unsigned *p) { *p = cooperative_groups::this_cluster().block_rank(); }
__global__ void wide(int4 *p) { p[1] = atomicCAS(p, p[2], atomicExch(p + 3, p[4])); }
__global__ void builtins(float *p) { p[0] = __builtin_expf(p[1]) + __nv_bswap32(p[2]) + __isGridConstant(p); }
__global__ void barrier() {
  __shared__ cuda::barrier<cuda::thread_scope_block> gate;
  init(&gate, 1);
  gate.arrive_and_wait();
})",
                                   "--estimate-only");
  ASSERT_THAT(snippet.report.kernels, SizeIs(5));
  for (const Kernel &kernel : snippet.report.kernels)
    EXPECT_EQ(kernel.targets.front().estimate->method, EstimateMethod::Assembled) << kernel.id.name;
}

TEST(Assembled, PtxasDecidesWhichArraysAreInMemory) {
  const Snippet snippet = analysed(R"(
__global__ void constants(float *p, int i) {
  const float ^table[32] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4, 3, 3, 8, 3, 2, 7, 9, 5};
  p[threadIdx.x] = table[(i + threadIdx.x) % 32];
}
__global__ void selected(float *p, int i) {
  float few[4] = {p[0], p[1], p[2], p[3]};
  p[4] = few[i];
})",
                                   "--estimate-only");
  EXPECT_THAT(snippet.findings(), ElementsAre("cuspill-local-array at marker 1"));
}

TEST(Assembled, AKernelThatCannotBeAssembledKeepsTheModelsFigures) {
  const Sandbox sandbox;
  sandbox.write("k.cu", R"(
__device__ int elsewhere(int);
__global__ void calls(int *p) { *p = elsewhere(*p); }
__global__ void typo(int *p) { asm volatile("nonsense.b32 %0;" : "=r"(*p)); }
__global__ void sound(int *p) { printf("%d", *p); })");
  sandbox.check("k.cu --arch 90 --estimate-only -- -rdc=true"); // The cache must keep the reasons.
  const Result result = sandbox.check("k.cu --arch 90 --estimate-only --verbose -- -rdc=true");
  EXPECT_EQ(result.status, 0);
  for (const auto &[kernel, method] :
       {std::pair("calls", "model"), {"typo", "model"}, {"sound", "assembled"}})
    EXPECT_EQ(result.target(kernel)["estimate"]["method"].text(), method) << kernel;
  EXPECT_THAT(result.out, HasSubstr("'calls' and 1 more kernel could not be assembled"));
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("_Z9elsewherei is not defined here"), HasSubstr("nonsense")));
}

TEST(Assembled, OnlyWhatHasChangedIsAssembledAndOnlyWhereNothingIsMeasured) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "template <int> __global__ void __maxnreg__(32) capped() {}\ntemplate "
                        "__global__ void capped<1>();" +
                            std::string(math));
  const auto logOf = [&](const std::string &options, const char *method) {
    const Result result = sandbox.check("k.cu --arch 90 --verbose " + options);
    EXPECT_EQ(result.target("root")["estimate"]["method"].text(), method) << options;
    return result.err;
  };
  EXPECT_THAT(logOf("", "model"), Not(HasSubstr("internal-ptx")));
  EXPECT_THAT(logOf("--estimate-only", "assembled"), HasSubstr("assembling 4 estimates"));
  EXPECT_THAT(logOf("--estimate-only", "assembled"), Not(HasSubstr("internal-")));
  logOf("--estimate-only --estimate-method model", "model");
  sandbox.edit("k.cu", "sqrtf(p[1])", "sqrtf(p[2])");
  EXPECT_THAT(logOf("--estimate-only", "assembled"), HasSubstr("assembling 1 estimate "));
  sandbox.edit("k.cu", "sqrtf(p[2])", "sqrtf(p[1 + 1]  + -0.f)"); // Other IR gives the same PTX.
  EXPECT_THAT(logOf("--estimate-only", "assembled"), HasSubstr("ptxas must assemble 0"));
}

TEST(Assembled, WorksWithThePtxOfOlderToolkits) {
  for (const char *variable : {"CUSPILL_TEST_OLDEST_NVCC", "CUSPILL_TEST_NVCC"}) {
    const Snippet snippet = analysed(math, "--estimate-only --nvcc " + toolFrom(variable));
    EXPECT_EQ(snippet.facts("sine").estimate->method, EstimateMethod::Assembled) << variable;
  }
}

} // namespace
} // namespace cuspill::test
