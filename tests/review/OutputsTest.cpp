#include "report/Formats.h"
#include "tests/review/Samples.h"

namespace cuspill::test {
namespace {

std::string everyReport() {
  std::string options;
  for (const Format &format : formats())
    options += formatted(" --report {0}=../out.{0}", format.name);
  return options;
}

TEST(Outputs, OneRunWritesEveryFormatWithTheSameBytesInAnyCheckout) {
  const Sandbox one;
  const Sandbox other("another place");
  for (const Sandbox *sandbox : {&one, &other}) {
    commitProject(*sandbox);
    commitSpill(*sandbox);
  }
  const Result all = one.cuspill("check --against HEAD~ -j1" + everyReport());
  EXPECT_EQ(all.status, 1) << all.err;
  EXPECT_EQ(all.out, one.read("../out.text"));
  const Result again = other.cuspill("check --against HEAD~ -j4 --format sarif" + everyReport());
  EXPECT_EQ(again.out, one.read("../out.sarif"));
  for (const Format &format : formats()) {
    const std::string file = "../out." + format.name.str();
    EXPECT_THAT(one.read(file), HasSubstr("is worse than its baseline")) << file;
    EXPECT_EQ(one.read(file), other.read(file)) << file;
  }
}

TEST(Outputs, AReportWithNowhereToGoStopsTheRunBeforeItCompiles) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k() {}\n");
  const std::string nvcc = sandbox.wrapNvcc("touch '" + sandbox.path("ran") + "'");
  const std::pair<const char *, const char *> mistakes[] = {
      {"--report sarif", "expected FORMAT=FILE"},
      {"--report sarif=", "expected FORMAT=FILE"},
      {"--report sarf=a", "did you mean 'sarif'?"},
      {"--format md", "gitlab, markdown and html"},
      {"--report html=missing/a", "its folder does not exist"},
      {"--report html=.", "it is a folder"},
      {"--report html=a --report sarif=./a", "two reports to"},
      {"-o a --report sarif=a", "two reports to"}};
  for (const auto &[options, complaint] : mistakes) {
    const Result result = sandbox.cuspill(formatted("check k.cu --nvcc {0} {1}", nvcc, options));
    EXPECT_EQ(result.status, 2) << options;
    EXPECT_THAT(result.err, HasSubstr(complaint)) << options;
  }
  EXPECT_EQ(sandbox.shell("ls"), "k.cu\n");
}

TEST(Outputs, AReportThatCannotBeWrittenDoesNotCostTheOthers) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k() {}\n");
  const Result result = sandbox.cuspill(
      "check k.cu --arch sm_90 --measure-only --report html=/dev/full --report markdown=a=b.md");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("cannot write /dev/full"));
  EXPECT_THAT(sandbox.read("a=b.md"), HasSubstr("no findings"));
}

TEST(Outputs, JsonHasTheFixAndWhetherTheBaselineKnowsAFinding) {
  Report report = reportOn(kernelAt("k", {"k.cu", 1, 17}));
  report.findings.push_back(report.findings.front());
  report.findings.back().known = true;
  report.findings.back().fix = {"Make it const", {{{"k.cu", 1, 19}, 2, "const "}}};
  const Json findings = Json::parse(printed("json", report))["findings"];
  EXPECT_TRUE(findings[0]["fix"].isNull());
  EXPECT_FALSE(findings[0]["known"].boolean());
  EXPECT_TRUE(findings[1]["known"].boolean());
  EXPECT_EQ(findings[1]["fix"]["title"].text(), "Make it const");
  const Json edit = findings[1]["fix"]["edits"][0];
  EXPECT_EQ(formatted("{0}:{1}:{2}+{3} {4}", edit["file"].text(), edit["line"].number(),
                      edit["column"].number(), edit["length"].number(), edit["text"].text()),
            "k.cu:1:19+2 const ");
}

} // namespace
} // namespace cuspill::test
