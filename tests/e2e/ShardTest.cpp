#include "tests/e2e/Gate.h"

#include <yaml-cpp/yaml.h>

namespace cuspill::test {
namespace {

class Shards : public Gate {
protected:
  void writeShards(unsigned count, const std::string &arguments = "") const {
    for (unsigned index = 1; index <= count; ++index)
      EXPECT_LT(sandbox.check(formatted("--shard {0}/{1} -o {0}.json {2}", index, count, arguments))
                    .status,
                2);
  }

  void expectAsWhole(const std::string &files, const std::string &arguments = "") const {
    for (const char *format : {"text", "json", "sarif", "gitlab", "markdown", "html"}) {
      const Result whole = sandbox.cuspill(formatted("check --format {0} {1}", format, arguments));
      const Result merged = sandbox.cuspill(formatted("merge {0} --format {1}", files, format));
      EXPECT_EQ(merged.out, whole.out) << format;
      EXPECT_EQ(merged.status, whole.status);
    }
  }

  void expectRefused(const std::string &files, const char *words) const {
    const Result result = sandbox.cuspill("merge " + files);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(words));
    EXPECT_EQ(result.out, "");
  }
};

TEST_F(Shards, TheMergeIsTheWholeRunInEveryFormat) {
  sandbox.write("shared.cuh", "template <int N> __global__ void count(int *p) { int bins[N] = {}; "
                              "++bins[p[0]]; p[1] = bins[p[2]]; }\n");
  for (const int size : {16, 32})
    sandbox.write(
        formatted("uses{0}.cu", size),
        formatted("#include \"shared.cuh\"\ntemplate __global__ void count<{0}>(int *);\n", size));
  writeShards(5); // one has no file
  expectAsWhole("5.json 2.json 1.json 4.json 3.json");
}

TEST_F(Shards, AKernelThatMovesBetweenShardsIsNeitherNewNorRemoved) {
  sandbox.write("gone.cu", "__global__ void gone(int *p) { *p = 1; }\n");
  sandbox.cuspill("baseline -o b.yaml");
  sandbox.shell("rm gone.cu; mv old.cu zebra.cu");
  sandbox.edit("churn.cuh", "tile = 48", "tile = 80");
  writeShards(2, "--baseline b.yaml");
  expectAsWhole("1.json 2.json", "--baseline b.yaml");
  EXPECT_THAT(changesIn(sandbox.cuspill("merge 1.json 2.json --format json")),
              ElementsAre("worse fits", "removed gone"));
}

TEST_F(Shards, AnIncompleteOrMixedSetIsRefused) {
  writeShards(3);
  expectRefused("1.json 3.json", "shard 2/3 is missing");
  expectRefused("1.json 2.json 3.json 1.json", "are both shard 1/3");
  expectRefused("1.json 2.json none.json", "cannot read none.json");
  sandbox.write("cut.json", sandbox.read("3.json").substr(0, 100));
  expectRefused("1.json 2.json cut.json", "cut.json is not valid JSON");
  sandbox.edit("fits.cu", "d[1] = 1", "d[1] = 2");
  sandbox.check("--shard 3/3 -o 3.json");
  expectRefused("1.json 2.json 3.json", "different runs");
  EXPECT_THAT(sandbox.check("--shard 0/3").err, HasSubstr("I from 1 to N"));
}

TEST_F(Shards, ThoseOfTwoCommitsThatDifferOnlyInAHeaderAreRefused) {
  for (const bool inGit : {false, true}) {
    if (inGit)
      sandbox.commit();
    writeShards(2);
    sandbox.write("churn.cuh", sandbox.read("churn.cuh") + "\n#define MORE\n");
    sandbox.check("--shard 2/2 -o 2.json");
    expectRefused("1.json 2.json", "different commits: churn.cuh differs");
  }
}

TEST_F(Shards, ASparseCheckoutAndACopyWithoutGitAreOfTheSameCommit) {
  sandbox.write("tool.cpp", "int main() {}\n");
  sandbox.commit();
  writeShards(3);
  sandbox.shell("git sparse-checkout set --no-cone '/*' '!/tool.cpp' && test ! -e tool.cpp");
  sandbox.check("--shard 2/3 -o 2.json");
  sandbox.shell("rm -rf .git");
  sandbox.check("--shard 3/3 -o 3.json");
  expectAsWhole("1.json 2.json 3.json");
}

TEST_F(Shards, NoLineIsQuotedFromAFileThatHasChangedSince) {
  writeShards(2);
  const Result before = sandbox.cuspill("merge 1.json 2.json");
  EXPECT_THAT(before.out, HasSubstr("__global__"));
  EXPECT_THAT(before.err, Not(HasSubstr("quoted")));
  sandbox.write("old.cu", "// one\n// two\n// three\n" + sandbox.read("old.cu"));
  const Result after = sandbox.cuspill("merge 1.json 2.json");
  EXPECT_THAT(after.out, AllOf(HasSubstr("old' spills"), Not(HasSubstr("| // "))));
  EXPECT_THAT(after.err, HasSubstr("no line of old.cu is quoted"));
}

TEST_F(Shards, TheWorkflowsStepsFailOnARegressionAndOnAMissingShard) {
  const YAML::Node jobs = YAML::LoadFile(sourcePath("integration/github/shards.yml"))["jobs"];
  for (const char *job : {"shard", "verdict"})
    for (const YAML::Node &step : jobs[job]["steps"])
      if (step["run"])
        sandbox.write(
            step["name"].Scalar(),
            replaceAll(step["run"].Scalar(), "$RUNNER_TEMP/cuspill/dev\" run", "$CUSPILL\""));
  sandbox.commit();
  sandbox.edit("churn.cuh", "tile = 48", "tile = 80");
  sandbox.shell("git update-ref refs/remotes/origin/main HEAD; "
                "for i in 1 2 3 4; do GITHUB_BASE_REF=main SHARD=$i bash -e check; done");
  const std::string merge = "GITHUB_STEP_SUMMARY=page bash -e merge 2>&1 || echo status $?";
  EXPECT_THAT(sandbox.shell(merge), HasSubstr("status 1"));
  EXPECT_THAT(sandbox.read("page"), HasSubstr("`fits`"));
  EXPECT_THAT(sandbox.shell("rm shard-4.json; " + merge),
              AllOf(HasSubstr("shard 4/4 is missing"), HasSubstr("status 2")));
}

TEST_F(Shards, ThoseOfTheFirstReleaseStillMerge) {
  const Result result = sandbox.cuspill(
      formatted("merge --format json {0}1.json {0}2.json", sourcePath("tests/stored/shard-v1-")));
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.target("count_indexed")["measured"]["stack_bytes"].number(), 64);
  EXPECT_THAT(result.checks(),
              AllOf(Contains("cuspill-local-array"), Contains("cuspill-register-spill")));
}

} // namespace

} // namespace cuspill::test
