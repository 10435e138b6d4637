// CUDA 12.0: other headers, another ptxas log, no spill marks, and nothing newer than sm_90.

#include "tests/support/Oracle.h"

namespace cuspill::test {
namespace {

class OldestToolkit : public testing::Test {
protected:
  OldestToolkit() {
    sandbox.environment["NVCC"] = nvcc;
    sandbox.environment["PATH"] = parentOf(nvcc) + ":/usr/bin:/bin";
  }

  /// Exact figures and an estimate for every kernel, on each default architecture.
  Result expectBothSides(StringRef source) const {
    sandbox.write("k.cu", source);
    const Result result = sandbox.check("k.cu");
    EXPECT_THAT(result.json()["problems"].texts("message"), IsEmpty());
    for (const std::string arch : {"sm_80", "sm_90"})
      EXPECT_EQ(reportedRows(result, arch), ptxasRows(sandbox, "k.cu -arch=" + arch)) << arch;
    for (const Json &kernel : result.json()["kernels"].items()) {
      EXPECT_THAT(kernel["targets"].texts("toolkit"), ElementsAre("12.0", "12.0"));
      for (const Json &target : kernel["targets"].items())
        EXPECT_FALSE(target["estimate"].isNull()) << kernel["name"].text();
    }
    return result;
  }

  const std::string nvcc = toolFrom("CUSPILL_TEST_OLDEST_NVCC");
  Sandbox sandbox;
};

TEST_F(OldestToolkit, NamesTheArrayInMemory) {
  const Result result = expectBothSides(caseText("local_array.cu"));
  EXPECT_THAT(result.err, HasSubstr("so sm_80 and sm_90 are checked"));
  EXPECT_THAT(result.finding("cuspill-local-array")["message"].text(),
              HasSubstr("'bins' lives in local memory in 'hist_dynamic'"));
}

TEST_F(OldestToolkit, FindsASpillAndItsCause) {
  EXPECT_THAT(expectBothSides(caseText("unroll.cu")).checks(),
              testing::IsSupersetOf({"cuspill-register-spill", "cuspill-unrolled-loop"}));
}

TEST_F(OldestToolkit, MeasuresTheOtherCasesAsPtxasDoes) {
  for (const char *name :
       {"arch_regression.cu", "call.cu", "math.cu", "occupancy.cu", "wide_index.cu"}) {
    SCOPED_TRACE(name);
    expectBothSides(caseText(name));
  }
}

TEST_F(OldestToolkit, ReadsItsLibraries) {
  expectBothSides(R"(
    #include <cooperative_groups.h>
    #include <cub/block/block_reduce.cuh>
    #include <cuda/barrier>
    #include <cuda_bf16.h>
    #include <cuda_fp8.h>
    #include <mma.h>
    __global__ void k(unsigned *p, __nv_bfloat16 *h) {
      bool first;
      __stcs(p, __vibmax_u16x2(p[1], p[2], &first, &first));
      p[3] = cub::BlockReduce<unsigned, 128>().Sum(p[threadIdx.x]);
      cooperative_groups::this_thread_block().sync();
      *h = __hadd(h[1], h[2]);
    })");
}

TEST_F(OldestToolkit, ClangTidyReadsItsHeaders) {
  sandbox.write("k.cu", caseText("local_array.cu") + "static_assert(__CUDA_ARCH__ == 900);");
  EXPECT_THAT(sandbox.shell("\"$CUSPILL-tidy\" k.cu -- -arch=sm_90"),
              AllOf(HasSubstr("[cuspill-local-array]"), Not(HasSubstr("error:"))));
}

TEST_F(OldestToolkit, SaysThatItLacksAnArchitecture) {
  sandbox.write("k.cu", caseText("math.cu"));
  const Result result = sandbox.cuspill("check k.cu --arch sm_120");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("sm_120"), HasSubstr("CUDA 12.0")));
}

} // namespace
} // namespace cuspill::test
