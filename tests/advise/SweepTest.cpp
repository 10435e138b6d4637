#include "tests/advise/SuggestFixture.h"

namespace cuspill::test {
namespace {

using Sweeps = SuggestFixture;

const std::string &bounded() {
  static const std::string source = withChurn(
      R"(static __global__ void __launch_bounds__(256, 8) k(float *d, int n) { churn<64>(d, n); }
    void go(float *d) { k<<<1, 256>>>(d, 1); })");
  return source;
}

TEST_F(Sweeps, EachPointHasTheFiguresOfARealCompileThoughMostReuseAPtx) {
  const Json points = advice(bounded(), "--arch 90 --sweep")["sweeps"][0]["points"];
  ASSERT_THAT(points.items(), SizeIs(testing::Gt(3)));
  unsigned reused = 0;
  Strings current;
  for (const Json &point : points.items()) {
    reused += point["reuses_ptx"].boolean() ? 1 : 0;
    if (point["current"].boolean())
      current.push_back(point["title"].text());
    else
      expectFigures(point["patch"], "sm_90", point);
  }
  EXPECT_THAT(current, ElementsAre("__launch_bounds__(256, 8)"));
  EXPECT_GE(reused, 2U);
}

TEST_F(Sweeps, APointIsMarkedUnlessAnotherIsAsGoodInEverythingAndBetterInSomething) {
  const std::vector<Json> points =
      advice(bounded(), "--arch 90 --sweep")["sweeps"][0]["points"].items();
  const auto costsOf = [](const Json &point) {
    return std::array{point["spill_instructions"]["in_loops"].number(),
                      point["spill_instructions"]["total"].number(),
                      -point["occupancy"]["percent"].number()};
  };
  std::set<bool> marks;
  for (const Json &point : points) {
    marks.insert(point["unbeaten"].boolean());
    EXPECT_EQ(point["unbeaten"].boolean(),
              llvm::none_of(points,
                            [&](const Json &other) {
                              return costsOf(other) != costsOf(point) &&
                                     std::ranges::equal(costsOf(other), costsOf(point),
                                                        std::less_equal());
                            }))
        << point["title"].text();
  }
  EXPECT_THAT(marks, Contains(true));
  EXPECT_THAT(sandbox.cuspill("suggest k.cu --arch 90 --sweep").out,
              AllOf(HasSubstr("*  __launch_bounds__(256, 8) (now)"), HasSubstr("#+"),
                    HasSubstr("100% at 256  ============")));
}

TEST_F(Sweeps, WithNoBlockSizeItTriesRegisterCapsAndAPointCanBeApplied) {
  const std::string source = withChurn("__global__ void k(float *d, int n) { churn<64>(d, n); }\n");
  const Json points = advice(source, "--arch 90 --sweep --kernel k")["sweeps"][0]["points"];
  EXPECT_THAT(points.texts("title"),
              testing::IsSupersetOf({"no bound", "__maxnreg__(64)", "__maxnreg__(32)"}));
  EXPECT_THAT(sandbox.cuspill("suggest k.cu --arch 90 --sweep --kernel k --apply=1").err,
              HasSubstr("applied 1: Add __maxnreg__("));
}

} // namespace
} // namespace cuspill::test
