#include "tests/review/Runner.h"

#include <yaml-cpp/yaml.h>

namespace cuspill::test {
namespace {

constexpr const char *upload = "github/codeql-action/upload-sarif";

Json uploadedResults(const ActionRun &run) {
  return Json::parse(must(readBytes(run.hosted.at(upload).at("sarif_file"))))["runs"][0]["results"];
}

/// actionlint reads only an action's inputs, so its steps are also given to it as a workflow.
std::string stepsAsWorkflow(const YAML::Node &action) {
  YAML::Node workflow;
  for (const auto &input : action["inputs"])
    workflow["on"]["workflow_call"]["inputs"][input.first.Scalar()]["type"] = "string";
  workflow["jobs"]["steps"]["runs-on"] = "ubuntu-latest";
  workflow["jobs"]["steps"]["steps"] = action["runs"]["steps"];
  return YAML::Dump(workflow);
}

TEST(Action, ItAndItsWorkflowPassActionlint) {
  const Sandbox sandbox;
  const std::string action = sandbox.read(sourcePath("action.yml"));
  sandbox.write("action.yml", action);
  sandbox.write(".github/workflows/steps.yml", stepsAsWorkflow(YAML::Load(action)));
  sandbox.write(".github/workflows/cuspill.yml",
                replaceAll(sandbox.read(sourcePath("integration/github/cuspill.yml")),
                           "uses: OWNER/cuspill@REVISION", "uses: ./"));
  sandbox.write(".github/workflows/shards.yml",
                sandbox.read(sourcePath("integration/github/shards.yml")));
  sandbox.write(".github/workflows/release.yml",
                sandbox.read(sourcePath(".github/workflows/release.yml")));
  sandbox.commit();
  sandbox.shell("shellcheck '" + sourcePath("integration/github/check.sh") + "'");
  const ProcessOutput lint = runIn(sandbox, {testTool("bin/actionlint")});
  EXPECT_EQ(lint.status, 0) << lint.out << lint.err;

  sandbox.edit(".github/workflows/cuspill.yml", "arch:", "archs:");
  sandbox.edit(".github/workflows/steps.yml", "inputs.paths", "inputs.path");
  EXPECT_THAT(runIn(sandbox, {testTool("bin/actionlint")}).out,
              AllOf(HasSubstr("\"archs\" is not defined"), HasSubstr("\"path\" is not defined")));
}

TEST(Action, BuildsItselfAndUploadsAPush) {
  const Sandbox sandbox;
  commitProject(sandbox);
  const ActionRun run = runAction(sandbox, {});
  EXPECT_EQ(run.status, 0) << run.log;
  EXPECT_THAT(run.log, HasSubstr("(LLVM 22"));
  EXPECT_THAT(uploadedResults(run).texts("ruleId"), Contains("cuspill-register-spill"));
  EXPECT_THAT(run.summary, HasSubstr("Checked 2 kernels in 1 file"));
  EXPECT_EQ(sandbox.shell("ls '" + run.hosted.at("actions/upload-artifact").at("path") + "'"),
            "cuspill.html\ncuspill.json\ncuspill.sarif\nsummary.md\n");
  EXPECT_TRUE(isFolder(joinPath(run.hosted.at("actions/cache/save").at("path"), "cuspill")));
  EXPECT_EQ(sandbox.shell("git status --porcelain"), "");
}

TEST(Action, FailsAPullRequestThatSpillsThroughAHeader) {
  const Sandbox sandbox;
  commitProject(sandbox);
  // The base branch has mended `old` since this branch left it, which is not this branch's fault.
  sandbox.edit("kernels.cu", "churn<36>", "churn<8>");
  sandbox.commit();
  sandbox.shell("git update-ref refs/remotes/origin/main HEAD && git reset -q --hard HEAD~");
  commitSpill(sandbox);

  const ActionRun run = runAction(sandbox, {{"executable", executable()}}, "main");
  EXPECT_EQ(run.status, 1) << run.log;
  EXPECT_EQ(run.outputs.at("status"), "1");
  EXPECT_THAT(run.summary,
              AllOf(HasSubstr("1 kernel is worse"), HasSubstr("`fits`"), Not(HasSubstr("`old`"))));
  EXPECT_THAT(uploadedResults(run).texts("baselineState"),
              AllOf(Contains("new"), Contains("unchanged")));

  sandbox.write("log", run.log);
  const ProcessOutput annotated =
      runIn(sandbox, {testTool("bin/node"), "-e",
                      R"(const p = require(process.argv[1]).problemMatcher[0].pattern[0];
                   for (const line of fs.readFileSync("log", "utf8").split("\n")) {
                     const m = line.match(p.regexp);
                     if (m) console.log(m[p.file], m[p.line], m[p.code], m[p.message]);
                   })",
                      sourcePath("integration/github/matcher.json")});
  EXPECT_THAT(linesOf(annotated.out),
              ElementsAre(testing::Property(
                  &StringRef::str, testing::StartsWith("churn.cuh 2 cuspill-regression 'fits'"))));
}

TEST(Action, ABaselineFileTakesThePlaceOfTheBaseBranch) {
  const Sandbox sandbox;
  commitProject(sandbox);
  ASSERT_EQ(sandbox.cuspill("baseline -o kernels.yaml").status, 0);
  commitSpill(sandbox);
  const ActionRun run = runAction(sandbox,
                                  {{"executable", executable()},
                                   {"baseline", "kernels.yaml"},
                                   {"fail-on", "never"},
                                   {"upload-sarif", "false"}},
                                  "main");
  EXPECT_EQ(run.status, 0) << run.log;
  EXPECT_THAT(run.summary, HasSubstr("worse than in `kernels.yaml`"));
  EXPECT_FALSE(run.hosted.contains(upload));
}

TEST(Action, InputsAndSourcesAreNeverCommands) {
  for (const YAML::Node &step : YAML::LoadFile(sourcePath("action.yml"))["runs"]["steps"])
    EXPECT_THAT(step["run"].as<std::string>(""), Not(HasSubstr("${{")));
  const Sandbox sandbox;
  sandbox.write("-a b.cu", "__global__ void k(int *p) { *p = A * B; }\n");
  const ActionRun run = runAction(sandbox, {{"executable", executable()},
                                            {"paths", "\n  -a b.cu\n$(touch ran)'\";*.cu\n"},
                                            {"arch", "sm_90"},
                                            {"flags", "-DA=2*3\n-DB=4"}});
  EXPECT_FALSE(exists(sandbox.path("ran")));
  EXPECT_THAT(run.summary,
              AllOf(HasSubstr("`$(touch ran)'\";*.cu`: **not analysed**"), HasSubstr("`-a b.cu`")));
  const auto [token, rest] = StringRef(run.log).split("::stop-commands::").second.split('\n');
  EXPECT_THAT(rest.split("::" + token.str() + "::").first.str(), HasSubstr("touch ran"));
  EXPECT_THAT(rest.split("::" + token.str() + "::").second.str(), HasSubstr("::remove-matcher"));
}

TEST(Action, AFileThatWasNotAnalysedFailsTheJobAndClosesNoAlert) {
  const Sandbox sandbox;
  sandbox.write("broken.cu", "#error on purpose\n");
  const ActionRun run =
      runAction(sandbox, {{"executable", executable()}, {"arch", "sm_90"}, {"fail-on", "never"}});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.summary, HasSubstr("on purpose"));
  EXPECT_FALSE(run.hosted.contains(upload));
}

TEST(Action, AFailedUploadIsAWarningAndTheWorkflowHasItsPermissions) {
  const Sandbox sandbox;
  commitProject(sandbox);
  const ActionRun run = runAction(sandbox, {{"executable", executable()}}, "", upload);
  EXPECT_EQ(run.status, 0) << run.log;
  EXPECT_THAT(run.log, HasSubstr("::warning::cuspill could not upload"));
  EXPECT_THAT(runAction(sandbox, {{"executable", executable()}}).log,
              Not(HasSubstr("::warning::")));
  EXPECT_EQ(YAML::LoadFile(sourcePath("integration/github/cuspill.yml"))["permissions"]["actions"]
                .Scalar(),
            "read");
}

TEST(Action, AShallowCheckoutIsToldWhatToChange) {
  const Sandbox sandbox;
  commitProject(sandbox);
  const ActionRun run = runAction(sandbox, {{"executable", executable()}}, "main");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.log, HasSubstr("fetch-depth: 0"));
}

TEST(Action, GatesOnTheBuildsOwnArtifactsWithNoRepository) {
  const Sandbox sandbox;
  sandbox.write("small.cu", "__global__ void fill(float *p) { *p = 1; }");
  sandbox.write("large.cu",
                "__global__ void fill(float *p) {\n  float a[200];\n"
                "  for (int i = 0; i < p[1]; ++i) a[i] = p[i];\n  *p = a[int(*p)];\n}\n");
  sandbox.shell("mkdir old new && \"$NVCC\" -c -arch=sm_90 small.cu -o old/k.o && "
                "\"$NVCC\" -c -arch=sm_90 large.cu -o new/k.o && rm small.cu large.cu");
  const auto with = [&](const char *now, const char *old) {
    return runAction(
        sandbox, {{"executable", executable()}, {"binaries", now}, {"old-binaries", old}}, "main");
  };
  const ActionRun worse = with("new", "old");
  EXPECT_EQ(worse.status, 1) << worse.log;
  EXPECT_THAT(worse.summary, HasSubstr("fill"));
  for (const ActionRun &run : {with("old", "new"), with("new", ""), with("new/k.o", "")}) {
    EXPECT_EQ(run.status, 0) << run.log;
    EXPECT_THAT(run.log, HasSubstr("1 kernel in 1 file"));
  }
}

} // namespace
} // namespace cuspill::test
