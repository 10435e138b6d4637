// `cuspill diff`, on builds, baselines and results.

#include "tests/binaries/Built.h"

namespace cuspill::test {
namespace {

struct TwoBuilds : RingProject {
  explicit TwoBuilds(StringRef flags = "") {
    shell("mkdir old new");
    nvcc(formatted("-c -arch=sm_90 {0} -DELEMENTS=4 ring.cu -o old/ring.o", flags));
    nvcc(formatted("-c -arch=sm_90 {0} ring.cu -o new/ring.o", flags));
  }
  Result diff(StringRef sides) const { return cuspill("diff --format json " + sides.str()); }
};

Strings statusesIn(const Result &result) {
  return result.json()["baseline"]["changes"].texts("status");
}

TEST(Diff, EachKindOfSideGivesTheSameVerdict) {
  const TwoBuilds project;
  for (const char *side : {"old", "new"}) {
    project.cuspill(formatted("baseline --binaries {0} -o {0}.yaml", side));
    project.check(formatted("--binaries {0} -o {0}.json", side));
  }
  const std::array kinds{"", "/ring.o", ".yaml", ".json"};
  for (const char *first : kinds)
    for (const char *second : kinds) {
      SCOPED_TRACE(formatted("{0} and {1}", first, second));
      const Result worse = project.diff(formatted("old{0} new{1}", first, second));
      EXPECT_EQ(worse.status, 1) << worse.err;
      EXPECT_THAT(statusesIn(worse), ElementsAre("worse"));
      const Result better = project.diff(formatted("new{0} old{1}", first, second));
      EXPECT_EQ(better.status, 0);
      EXPECT_THAT(statusesIn(better), ElementsAre("improved"));
      const Result same = project.diff(formatted("new{0} new{1}", first, second));
      EXPECT_THAT(statusesIn(same), IsEmpty());
      EXPECT_THAT(same.checks(), IsEmpty());
    }
}

TEST(Diff, ABaselineOfSourcesAgreesWithTheirBuild) {
  const TwoBuilds project;
  ASSERT_EQ(project.cuspill("baseline ring.cu --arch sm_90 -o sources.yaml -- -O3").status, 0);
  for (const Result &result : {project.diff("sources.yaml new"), project.diff("new sources.yaml"),
                               project.check("new/ring.o --baseline sources.yaml")}) {
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(statusesIn(result), IsEmpty());
    EXPECT_EQ(result.json()["baseline"]["compared_kernels"].number(), 2);
  }
}

TEST(Diff, FollowsARenamedFileAndReadsTheSassOnlyOfWhatChanged) {
  const TwoBuilds project("-lineinfo");
  project.shell("cp -r new same && mv same/ring.o same/libring.so.2");
  const Result same = project.diff("new same --verbose");
  EXPECT_THAT(statusesIn(same), IsEmpty());
  EXPECT_THAT(same.err, Not(HasSubstr("nvdisasm")));
  const Result worse = project.diff("old same --verbose");
  EXPECT_THAT(worse.err, HasSubstr("nvdisasm"));
  EXPECT_EQ(worse.finding("cuspill-regression")["file"].text(), "ring.cu");
}

TEST(Diff, EachCopyOfAKernelInALibraryIsCompared) {
  const TwoBuilds project;
  project.shell("cp old/ring.o fast.o; cp new/ring.o slow.o; ar rcs mixed.a fast.o slow.o; "
                "ar rcs one.a slow.o; cp slow.o fast.o; ar rcs both.a fast.o slow.o");
  const Result worse = project.diff("mixed.a both.a");
  EXPECT_THAT(statusesIn(worse), ElementsAre("worse"));
  EXPECT_EQ(worse.finding("cuspill-regression")["file"].text(), "both.a(fast.o)");
  EXPECT_THAT(statusesIn(project.diff("both.a mixed.a")), ElementsAre("improved"));
  EXPECT_THAT(statusesIn(project.diff("one.a both.a")), IsEmpty());
  EXPECT_THAT(statusesIn(project.diff("both.a one.a")), IsEmpty());
}

TEST(Diff, ALambdaThatIsInsertedIsNewAndTheOthersAreUnchanged) {
  const TwoBuilds project;
  project.write("loops.cu",
                R"(template <class Body> __global__ void each(Body body) { body(threadIdx.x); }
void step(float *p) {
#ifdef MORE
  each<<<1, 32>>>([=] __device__(int i) { p[i] = 1; });
#endif
  each<<<1, 32>>>([=] __device__(int i) { p[i] = p[i + 1] / p[i + 2] + p[i + 3]; });
})");
  project.nvcc("-c -arch=sm_90 --extended-lambda loops.cu -o one.o");
  project.nvcc("-c -arch=sm_90 --extended-lambda -DMORE loops.cu -o two.o");
  const Result result = project.diff("one.o two.o");
  EXPECT_THAT(statusesIn(result), ElementsAre("new"));
}

TEST(Diff, AnArchitectureThatGainsASuffixIsStillCompared) {
  const TwoBuilds project;
  project.nvcc("-cubin -arch=sm_90a ring.cu");
  EXPECT_EQ(project.diff("old/ring.o ring.cubin").status, 1);
}

TEST(Diff, WhatCannotBeComparedIsNeverClean) {
  const TwoBuilds project;
  project.write("cut.json", R"({"version": 1, "kernels": [)");
  project.write("deep.json", "{\"a\":" + std::string(100000, '['));
  project.shell(
      "mkdir empty; cp -r new damaged; head -c 3000 new/ring.o > damaged/ring.o; touch blank");
  project.check("--binaries damaged new/ring.o -o partial.json");
  for (const char *sides : {"old", "old missing", "ring.cu new", "cut.json new", "new deep.json",
                            "empty new", "old empty", "damaged new", "old damaged", "/bin/sh new",
                            "blank new", "new partial.json"}) {
    const Result result = project.cuspill(std::string("diff ") + sides);
    EXPECT_EQ(result.status, 2) << sides;
    EXPECT_THAT(result.out, Not(HasSubstr("No kernel differs"))) << sides;
  }
  project.nvcc("-c -arch=sm_80 ring.cu -o other.o");
  const Result other = project.cuspill("diff other.o new/ring.o");
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, HasSubstr("only other.o has code for sm_80"));
  EXPECT_THAT(other.out, HasSubstr("No kernel was compared"));
}

} // namespace
} // namespace cuspill::test
