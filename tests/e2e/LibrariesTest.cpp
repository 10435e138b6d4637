// CUB, Thrust and CUTLASS, from their packages.

#include "tests/support/Oracle.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

/// Exact figures, and an estimate for every kernel.
Result expectBothSides(const Sandbox &sandbox, const std::string &arch,
                       const std::string &flags = "") {
  const Result result = sandbox.check("k.cu --arch " + arch + " -- " + flags);
  EXPECT_THAT(result.json()["problems"].texts("message"), IsEmpty());
  EXPECT_EQ(reportedRows(result, arch), ptxasRows(sandbox, "k.cu -arch=" + arch + " " + flags));
  for (const Json &kernel : result.json()["kernels"].items())
    EXPECT_FALSE(kernel["targets"][0]["estimate"].isNull()) << kernel["name"].text();
  return result;
}

TEST(Cub, DeviceAlgorithmsAreMeasuredAndEstimatedAndDrawNoBlame) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("cub_device.cu"));
  const Result result = expectBothSides(sandbox, "sm_90");
  EXPECT_THAT(result.json()["kernels"].texts("name"),
              AllOf(Contains(HasSubstr("DeviceScanKernel<")),
                    Contains(HasSubstr("DeviceRadixSortOnesweepKernel<")),
                    Each(Not(HasSubstr("SM_900")))));
  EXPECT_THAT(result.checks(), Each("cuspill-register-spill"));
}

TEST(Cub, ABlockSortThatSpillsIsBlamedInTheAuthorsCode) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("cub_block.cu"));
  const Result result = expectBothSides(sandbox, "sm_90");
  EXPECT_THAT(result.finding("cuspill-register-spill")["kernels"].texts(),
              ElementsAre("sort_tile<32>"));
  EXPECT_THAT(result.json()["findings"].texts("file"), Each("k.cu"));
}

TEST(Cub, ABaselineSurvivesItsUpgrade) {
  const Sandbox sandbox;
  sandbox.write("k.cu", R"(#include <cub/device/device_reduce.cuh>
    template <class T> void sum(T *p, size_t n) { cub::DeviceReduce::Sum(p, n, p, p, 1000); }
    void both(int *i, double *d) { sum(i, 1); sum(d, 1); })");
  ASSERT_EQ(sandbox
                .cuspill("baseline k.cu --arch 90 --measure-only -o b.yaml --nvcc " +
                         toolFrom("CUSPILL_TEST_NVCC"))
                .status,
            0);
  const Result result = sandbox.check("k.cu --arch 90 --measure-only --baseline b.yaml");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.json()["kernels"].items(), SizeIs(testing::Ge(6)));
  EXPECT_THAT(result.json()["baseline"]["changes"].texts("status"),
              AllOf(Each(Not("new")), Each(Not("removed"))));
}

TEST(Cutlass, ATensorCoreGemmIsEstimatedWithItsTensorCorePath) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("cutlass_gemm.cu"));
  const std::string flags = "--expt-relaxed-constexpr -Icutlass";
  // Only CUTLASS: its package's folder may also hold another toolkit's CUB.
  sandbox.shell(formatted("mkdir cutlass; ln -s '{0}/cutlass' '{0}/cute' cutlass",
                          toolFrom("CUSPILL_TEST_CUTLASS")));
  const Json target = expectBothSides(sandbox, "sm_80", flags).json()["kernels"][0]["targets"][0];
  // 128 x 128 accumulators over 128 threads.
  EXPECT_GT(target["measured"]["registers"].number(), 128);
  EXPECT_GT(target["estimate"]["registers"].number(), 128);
  const std::string text = sandbox.cuspill("check k.cu --arch 80 -- " + flags).out;
  EXPECT_THAT(text, HasSubstr("cutlass::Kernel<"));
  EXPECT_THAT(linesOf(text), Each(SizeIs(testing::Lt(300))));
}

} // namespace
} // namespace cuspill::test
