// The fixture for end-to-end tests that compare a project with a baseline or a revision.
#pragma once

#include "tests/support/Snippets.h"

namespace cuspill::test {

/// A project with a kernel that fits and one that has always spilled.
class Gate : public testing::Test {
protected:
  void SetUp() override {
    sandbox.write(".cuspill.yaml", "architectures: sm_90\n");
    sandbox.write("churn.cuh", withChurn("constexpr int tile = 48;\n"));
    sandbox.write("fits.cu", "#include \"churn.cuh\"\n"
                             "__global__ void __launch_bounds__(1024) fits(float *d, int n) {\n"
                             "  d[1] = 1;\n"
                             "  churn<tile>(d, n);\n"
                             "}\n");
    sandbox.write("old.cu", "#include \"churn.cuh\"\n"
                            "namespace { __global__ void __launch_bounds__(1024) old(float *d, int "
                            "n) { churn<96>(d, n); } }\n"
                            "void host(float *d, int n) { old<<<1, n>>>(d, 1); }\n");
  }

  /// "status kernel" for each change.
  static Strings changesIn(const Result &result) {
    Strings changes;
    for (const Json &change : result.json()["baseline"]["changes"].items())
      changes.push_back(change["status"].text() + " " + change["kernel"].text());
    return changes;
  }

  static Json regressionIn(const Result &result) {
    EXPECT_EQ(result.status, 1) << result.err;
    return result.finding("cuspill-regression");
  }

  static void expectQuiet(const Result &result) {
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.checks(), IsEmpty());
  }

  Sandbox sandbox;
};

} // namespace cuspill::test
