#include "checks/Rules.h"
#include "tests/review/Samples.h"

#include <llvm/ADT/StringExtras.h>

#include <random>

namespace cuspill::test {
namespace {

using testing::StartsWith;

Json runOf(StringRef sarif) { return Json::parse(sarif)["runs"][0]; }
Json runOf(const Report &report) { return runOf(printed("sarif", report)); }
Json notificationsOf(const Json &run) {
  return run["invocations"][0]["toolExecutionNotifications"];
}

std::string spanOf(const Json &region) {
  return formatted("{0}:{1}-{2}", region["startLine"].number(), region["startColumn"].number(),
                   region["endColumn"].number());
}

std::string placeOf(const Json &location) {
  const Json physical = location["physicalLocation"];
  return physical["artifactLocation"]["uri"].text() + ":" + spanOf(physical["region"]);
}

Strings fingerprintsOf(const Json &run) {
  Strings fingerprints;
  for (const Json &result : run["results"].items())
    fingerprints.push_back(result["partialFingerprints"]["cuspill/v1"].text());
  return fingerprints;
}

/// What Microsoft's validator objects to, by the standard's rules and by GitHub's.
Strings objectionsTo(StringRef sarif) {
  const Sandbox sandbox;
  sandbox.write("log.sarif", sarif);
  const ProcessOutput output =
      runIn(sandbox,
            {testTool("node_modules/@microsoft/sarif-multitool-linux/Sarif.Multitool"), "validate",
             "log.sarif", "--rule-kind", "Sarif;Ghas", "--level", "Error;Warning", "--config",
             sourcePath("tests/review/validator.json")},
            {{"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"}});
  EXPECT_THAT(output.out, HasSubstr("1 files scanned")) << output.err;
  Strings objections;
  for (const StringRef line : linesOf(output.out))
    // cuspill has no web page to name.
    if (line.contains("log.sarif") && !line.contains("does not provide 'informationUri'"))
      objections.push_back(line.str());
  return objections;
}

TEST(Sarif, ARealRunPassesTheValidator) {
  const Sandbox sandbox;
  commitProject(sandbox);
  commitSpill(sandbox);
  sandbox.write("broken #1.cu", "__global__ void k() { undeclared[0] = {}; }\n");
  const Result result = sandbox.cuspill("check --against HEAD~ --show-known --format sarif");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(objectionsTo(result.out), IsEmpty());

  const Json run = runOf(result.out);
  EXPECT_THAT(run["results"].all("ruleId", "cuspill-register-spill"), SizeIs(2));
  for (const Json &spill : run["results"].all("ruleId", "cuspill-register-spill"))
    EXPECT_EQ(spill["baselineState"].text(),
              spill["properties"]["kernels"][0].text() == "old" ? "unchanged" : "new");
  const Json regression = run["results"].the("ruleId", "cuspill-regression");
  EXPECT_EQ(regression["level"].text(), "error");
  const Json figures = regression["properties"]["targets"].the("arch", "sm_90");
  EXPECT_EQ(figures["before"]["spill_store_bytes"].number(), 0);
  EXPECT_EQ(figures["measured"]["spill_store_bytes"].number(),
            sandbox.check("kernels.cu").target("fits")["measured"]["spill_store_bytes"].number());

  EXPECT_FALSE(run["invocations"][0]["executionSuccessful"].boolean());
  const Json failure = notificationsOf(run).all("level", "error").at(0);
  EXPECT_THAT(failure["message"]["text"].text(),
              AllOf(StartsWith("broken #1.cu: not analysed"), HasSubstr("undeclared")));
  EXPECT_EQ(failure["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].text(),
            "broken%20%231.cu");
}

TEST(Sarif, TheValidatorAppliesGitHubsRules) {
  const std::string sarif = printed("sarif", reportOn(kernelAt("k", {"k.cu", 1, 1})));
  EXPECT_THAT(objectionsTo(replaceAll(sarif, R"("locations")", R"("relatedLocations")")),
              Contains(HasSubstr("required by the GitHub Advanced Security")));
}

TEST(Sarif, EveryRuleHasItsPageAsHelp) {
  const Json described = runOf(Report())["tool"]["driver"]["rules"];
  EXPECT_EQ(described.texts("id"), ruleNames());
  for (const Json &rule : described.items()) {
    EXPECT_THAT(rule["help"]["markdown"].text(),
                AllOf(StartsWith("## What it finds"), HasSubstr("## Fix"), Not(HasSubstr(".md"))))
        << rule["id"].text();
    const std::string description = rule["fullDescription"]["text"].text();
    EXPECT_THAT(description, StartsWith(rule["shortDescription"]["text"].text() + ". "));
    EXPECT_LE(description.size(), 1024U);
  }
}

TEST(Sarif, ColumnsCountUtf16UnitsOfTheAnalysedText) {
  const std::string file = "src/ä b%:c.cu";
  const std::string line = "/* é😀 */ __global__ void größe(Table table) {}";
  const auto at = [&](StringRef word) {
    return Location{file, 1, static_cast<unsigned>(byteOrderMark.size() + line.find(word) + 1)};
  };
  Report report = reportOn(kernelAt("größe", at("größe")));
  report.sources.replace(file, byteOrderMark.str() + line + "\r\nint ü;  \r\n");
  report.findings[0].notes = {{"copied {0} [here](1)", at("table)")}, {"a line", {file, 2}}};
  report.findings[0].fix = {"Declare it const",
                            {{at("größe"), 7, "size"}, {at("Table"), 0, "const "}}};
  EXPECT_THAT(objectionsTo(printed("sarif", report)), IsEmpty());

  const Json result = runOf(report)["results"][0];
  const std::string uri = "src/%C3%A4%20b%25%3Ac.cu";
  EXPECT_EQ(placeOf(result["locations"][0]), uri + ":1:27-32");
  EXPECT_EQ(placeOf(result["relatedLocations"][0]), uri + ":1:39-44");
  EXPECT_EQ(placeOf(result["relatedLocations"][1]), uri + ":2:1-7");
  EXPECT_EQ(result["message"]["text"].text(), "'größe' spills.\n"
                                              "[line 1](1): copied {{0}} \\[here\\](1).\n"
                                              "[line 2](2): a line.\n"
                                              "Fix: Declare it const.");
  const Json edits = result["fixes"][0]["artifactChanges"][0]["replacements"];
  EXPECT_EQ(spanOf(edits[0]["deletedRegion"]), "1:27-32");
  EXPECT_EQ(spanOf(edits[1]["deletedRegion"]), "1:33-33");
  EXPECT_EQ(edits[1]["insertedContent"]["text"].text(), "const ");
}

TEST(Sarif, FingerprintsSurviveMovedLinesAndNewFigures) {
  const Sandbox sandbox;
  commitProject(sandbox);
  commitSpill(sandbox);
  const Result before = sandbox.cuspill("check --format sarif");
  sandbox.edit("kernels.cu", "__global__", "\n// moved\n   __global__");
  sandbox.edit("churn.cuh", "tile = 40", "tile = 44");
  const Result after = sandbox.cuspill("check --format sarif");
  EXPECT_NE(before.out, after.out);
  EXPECT_GE(fingerprintsOf(runOf(before.out)).size(), 2U);
  EXPECT_EQ(fingerprintsOf(runOf(before.out)), fingerprintsOf(runOf(after.out)));
}

TEST(Sarif, FindingsOnEqualLinesHaveFingerprintsOfTheirOwn) {
  Report report = reportOn(kernelAt("k", {"k.cu", 1, 1}));
  report.sources.replace("k.cu", "int a[8];\nint a[8];\nint a[8];\n");
  report.findings.push_back(spillOf(kernelAt("k", {"k.cu", 2, 1})));
  const Strings two = fingerprintsOf(runOf(report));
  EXPECT_NE(two.at(0), two.at(1));
  report.findings.insert(report.findings.begin(), spillOf(kernelAt("other", {"k.cu", 3, 1})));
  EXPECT_THAT(fingerprintsOf(runOf(report)), ElementsAre(Not(two[0]), two[0], two[1]));
}

TEST(Sarif, ALibrarysKernelIsShownInTheSourceThatInstantiatesIt) {
  const Location header{"/opt/cuda/include/cub/sort.cuh", 70, 6, /*library=*/true};
  Kernel kernel = kernelAt("cub::Sort<int>", header);
  kernel.id.source = "sort.cu";
  Report report = reportOn(kernel);
  report.findings[0].notes = {{"the cap is here", header}};
  const std::string sarif = printed("sarif", report);
  EXPECT_THAT(sarif, Not(HasSubstr("/opt")));
  const Json result = runOf(sarif)["results"][0];
  EXPECT_THAT(placeOf(result["locations"][0]), StartsWith("sort.cu:1:1"));
  EXPECT_EQ(result["message"]["text"].text(),
            "'cub::Sort<int>' spills (in sort.cuh:70).\nsort.cuh:70: the cap is here.");
}

TEST(Sarif, FiguresAreThoseOfTheKernelAtThePlaceNotOfItsNamesake) {
  Report report = reportOn(kernelAt("k", {"b.cu", 1, 1}, {.registers = 64}));
  report.kernels.insert(report.kernels.begin(), kernelAt("k", {"a.cu", 1, 1}));
  EXPECT_EQ(
      runOf(report)["results"][0]["properties"]["targets"][0]["measured"]["registers"].number(),
      64);
}

TEST(Sarif, AnEstimateSaysThatItIsOne) {
  const Json result = runOf(estimated(reportOn(kernelAt("k", {"k.cu", 1, 1}))))["results"][0];
  EXPECT_THAT(result["message"]["text"].text(), StartsWith("Estimate: "));
  EXPECT_EQ(result["properties"]["evidence"].text(), "estimated");
  EXPECT_EQ(result["properties"]["targets"][0]["estimate"]["high"].number(), 96);
}

TEST(Sarif, HiddenKnownFindingsAreAnnounced) {
  Report report = reportOn(kernelAt("k", {"k.cu", 1, 1}));
  EXPECT_THAT(printed("sarif", report), Not(HasSubstr("baselineState")));
  report.baseline = {.kind = BaselineKind::Revision, .name = "main"};
  report.knownFindings = 3;
  EXPECT_THAT(notificationsOf(runOf(report)).the("level", "warning")["message"]["text"].text(),
              AllOf(HasSubstr("3 findings"), HasSubstr("--show-known")));
}

TEST(Sarif, KeepsTheMostImportantResultsAndCountsTheRest) {
  Report report = reportOn(kernelAt("k", {"k.cu", 1, 1}));
  report.findings.resize(6000, report.findings.front());
  for (auto [at, finding] : llvm::enumerate(report.findings)) {
    finding.location.line = at + 1;
    finding.weight = at + 1;
  }
  report.findings.front().level = Level::Error;
  report.findings.back().evidence = Evidence::Estimated;
  const Json run = runOf(report);
  const std::vector<Json> results = run["results"].items();
  ASSERT_EQ(results.size(), 5000U);
  EXPECT_THAT(placeOf(results[0]["locations"][0]), StartsWith("k.cu:1:"));
  EXPECT_THAT(placeOf(results[1]["locations"][0]), StartsWith("k.cu:1001:"));
  EXPECT_THAT(placeOf(results.back()["locations"][0]), StartsWith("k.cu:5999:"));
  EXPECT_THAT(notificationsOf(run).the("level", "warning")["message"]["text"].text(),
              HasSubstr("1000 of 6000 results are left out"));
}

TEST(Sarif, StaysUnderTenMegabytesCompressed) {
  Report report = reportOn(kernelAt("k", {"k.cu", 1, 1}));
  report.findings.resize(200, report.findings.front());
  std::mt19937_64 noise(report.findings.size());
  for (Finding &finding : report.findings)
    while (finding.message.size() < 100'000)
      finding.message += llvm::utohexstr(noise());
  const Sandbox sandbox;
  sandbox.write("log.sarif", printed("sarif", report));
  const int bytes = std::stoi(sandbox.shell("gzip -c log.sarif | wc -c"));
  EXPECT_LT(bytes, 10'000'000);
  EXPECT_GT(bytes, 8'000'000);
  const Json run = runOf(sandbox.read("log.sarif"));
  EXPECT_EQ(run["results"].items().size() + run["properties"]["results_left_out"].number(), 200U);
}

} // namespace
} // namespace cuspill::test
