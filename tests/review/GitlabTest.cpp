#include "tests/review/Samples.h"

#include <yaml-cpp/yaml.h>

namespace cuspill::test {
namespace {

using testing::StartsWith;

TEST(Gitlab, AnEntryHasItsPlaceSeverityAndNotes) {
  Report report = reportOn(kernelAt("k", {"src/a b.cu", 7, 1}));
  report.findings[0].notes = {{"capped", {"src/a b.cu", 6}}, {"spilled", {"x.cuh", 2}}};
  report.findings.push_back(report.findings[0]);
  report.findings[1].level = Level::Error;
  const Json entries = Json::parse(printed("gitlab", report));
  EXPECT_THAT(entries.texts("severity"), ElementsAre("major", "critical"));
  EXPECT_EQ(entries[0]["check_name"].text(), "cuspill-register-spill");
  EXPECT_EQ(entries[0]["description"].text(), "'k' spills; line 6: capped; x.cuh:2: spilled");
  EXPECT_EQ(entries[0]["location"]["path"].text(), "src/a b.cu");
  EXPECT_EQ(entries[0]["location"]["lines"]["begin"].number(), 7);
  EXPECT_NE(entries[0]["fingerprint"].text(), entries[1]["fingerprint"].text());
}

TEST(Gitlab, AnEstimateSaysThatItIsOne) {
  const Json entry =
      Json::parse(printed("gitlab", estimated(reportOn(kernelAt("k", {"k.cu", 1, 1})))))[0];
  EXPECT_THAT(entry["description"].text(), StartsWith("Estimate: "));
  EXPECT_EQ(entry["severity"].text(), "minor");
}

TEST(Gitlab, AFileThatWasNotAnalysedHasAnEntry) {
  EXPECT_THAT(Json::parse(printed("gitlab", {.files = 1})).items(), IsEmpty());
  const Json entries = Json::parse(
      printed("gitlab", {.problems = {{"a.cu", Problem::Step::Measure, "no such header"},
                                      {"b.cu", Problem::Step::Estimate, "odd", /*fatal=*/false}}}));
  EXPECT_THAT(entries.texts("severity"), ElementsAre("blocker", "info"));
  EXPECT_EQ(entries[0]["description"].text(), "a.cu: not analysed: no such header");
  EXPECT_EQ(entries[0]["location"]["lines"]["begin"].number(), 1);
}

/// The job's script as a runner joins it, with a repository of cuspill whose ./dev is this one's.
class GitlabJob : public testing::Test {
protected:
  void SetUp() override {
    commitProject(sandbox);
    tool.shell("ln -s '" + sourcePath("dev") + "' dev");
    tool.commit();
    tool.shell("git branch -M " + job["variables"]["CUSPILL_REVISION"].as<std::string>());
    std::string script = "#!/bin/bash\nset -eo pipefail\n";
    for (const YAML::Node &line : job["script"])
      script += line.as<std::string>() + "\n";
    tool.write("job.sh", replaceAll(script, "sm_80,sm_90", "sm_90"));
  }

  ProcessOutput runJob(StringRef base) {
    sandbox.shell(R"(rm -rf "$TMPDIR/cuspill" cuspill-reports)");
    return runIn(sandbox, {"bash", tool.path("job.sh")},
                 {{"CUSPILL_REPOSITORY", tool.path()},
                  {"CUSPILL_REVISION", job["variables"]["CUSPILL_REVISION"].as<std::string>()},
                  {"CI_MERGE_REQUEST_DIFF_BASE_SHA", base.str()}});
  }

  Json codeQuality() const {
    return Json::parse(sandbox.read(job["artifacts"]["reports"]["codequality"].as<std::string>()));
  }

  const YAML::Node job = YAML::LoadFile(sourcePath("integration/gitlab/cuspill.yml"))["cuspill"];
  Sandbox sandbox;
  Sandbox tool;
};

TEST_F(GitlabJob, FailsAMergeRequestThatSpillsAndKeepsTheOldEntries) {
  EXPECT_EQ(tool.shell("shellcheck job.sh"), "");
  const ProcessOutput onDefaultBranch = runJob("");
  EXPECT_EQ(onDefaultBranch.status, 0) << onDefaultBranch.err;
  const std::string old =
      codeQuality().the("check_name", "cuspill-register-spill")["fingerprint"].text();

  sandbox.shell("rm -r cuspill-reports");
  sandbox.edit("kernels.cu", "__global__", "\n__global__");
  commitSpill(sandbox);
  const ProcessOutput mergeRequest = runJob(StringRef(sandbox.shell("git rev-parse HEAD~")).trim());
  EXPECT_EQ(mergeRequest.status, 1) << mergeRequest.err;
  EXPECT_THAT(codeQuality().texts("fingerprint"), Contains(old));
  EXPECT_THAT(codeQuality().the("severity", "critical")["description"].text(),
              StartsWith("'fits' is worse"));
  EXPECT_THAT(sandbox.read("cuspill-reports/summary.md"), HasSubstr("1 kernel is worse"));
}

} // namespace
} // namespace cuspill::test
