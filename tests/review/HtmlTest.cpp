#include "tests/review/Samples.h"

namespace cuspill::test {
namespace {

using testing::StartsWith;

struct Action {
  std::string kind;
  std::string selector;
  std::string value;
};

/// What a browser shows at first and after each action. An error in the page fails the test.
std::vector<Json> browse(StringRef html, const std::vector<Action> &actions) {
  const Sandbox sandbox;
  sandbox.write("report.html", html);
  Strings command{testTool("bin/node"), sourcePath("tests/review/browser.js"),
                  testTool("bin/FirefoxApp/firefox"), sandbox.path("report.html")};
  for (const Action &action : actions)
    llvm::append_values(command, action.kind, action.selector, action.value);
  const ProcessOutput output = runIn(sandbox, command,
                                     {{"NODE_PATH", testTool("node_modules")},
                                      {"LD_LIBRARY_PATH", testTool("lib")},
                                      {"HOME", sandbox.path()}});
  EXPECT_EQ(output.status, 0) << output.err;
  return Json::parse(output.out).items();
}

Action openFirst() { return {"click", "#kernels tbody a"}; }
Action sortByRegisters() { return {"click", "thead tr:last-child th:first-child button"}; }

TEST(Html, ShowsARealRunsFiguresPlotAndSource) {
  const Sandbox sandbox;
  commitProject(sandbox);
  commitSpill(sandbox);
  const Result result = sandbox.check("--against HEAD~ --report html=report.html");
  const auto states =
      browse(sandbox.read("report.html"),
             {{"choose", "#only", "that changed"}, openFirst(), {"press", "", "Escape"}});
  EXPECT_THAT(states[0]["names"].texts(), ElementsAre("fits", "old"));
  EXPECT_THAT(states[0]["loaded"].texts(), IsEmpty());
  EXPECT_TRUE(states[0]["styled"].boolean());
  const Json fits = result.target("fits");
  EXPECT_THAT(
      states[1]["rows"].texts(),
      ElementsAre(AllOf(
          StartsWith("1 error"), HasSubstr("|worse|"),
          HasSubstr(formatted("|0 → {0}|", fits["measured"]["spill_store_bytes"].number())))));
  EXPECT_EQ(states[2]["position"].text(),
            formatted("{0} registers, {1}%", fits["measured"]["registers"].number(),
                      fits["occupancy"]["percent"].number()));
  EXPECT_TRUE(states[2]["onCurve"].boolean());
  EXPECT_THAT(states[2]["source"].texts(),
              AllOf(Contains("  churn<tile>(d, n);"), Not(Contains("  churn<36>(d, n);")),
                    Contains(HasSubstr("__launch_bounds__(1024, 2) caps it at 32 registers")),
                    Contains(HasSubstr("elements of 'held' are live")),
                    Contains(HasSubstr("spill instruction"))));
  EXPECT_EQ(states[3]["kernel"].text(), "");
}

TEST(Html, SortsFiltersAndPagesSixThousandKernels) {
  Report report{.files = 60};
  for (unsigned at = 0; at < 6000; ++at)
    report.kernels.push_back(kernelAt(formatted("k<{0}>", at),
                                      {formatted("f{0}.cu", at / 100), at + 1},
                                      {.registers = 20 + at % 200}));
  report.kernels[77] = kernelAt("few", {"f0.cu", 78}, {.registers = 9});
  report.kernels[4000] = kernelAt("many", {"f40.cu", 1}, {.registers = 255});
  report.kernels[5000] =
      kernelAt("spiller", {"f50.cu", 1}, {.registers = 64, .spillStoreBytes = 8});
  report.findings = {spillOf(report.kernels[5000])};
  const auto states = browse(printed("html", report), {sortByRegisters(),
                                                       sortByRegisters(),
                                                       {"click", "#next"},
                                                       {"type", "#search", "F59.CU k<599"},
                                                       {"type", "#search", "register-spill"},
                                                       {"type", "#search", "nothing"},
                                                       {"type", "#search", ""},
                                                       {"choose", "#only", "that spill"}});
  EXPECT_EQ(states[0]["count"].text(), "1–100 of 6000");
  EXPECT_EQ(states[0]["names"][0].text(), "spiller");
  EXPECT_EQ(states[1]["names"][0].text(), "many");
  EXPECT_EQ(states[2]["names"][0].text(), "few");
  EXPECT_EQ(states[3]["count"].text(), "101–200 of 6000");
  EXPECT_THAT(states[3]["rows"][0].text(), StartsWith("|23|"));
  EXPECT_THAT(states[4]["names"].texts(), AllOf(SizeIs(10), Each(StartsWith("k<599"))));
  EXPECT_THAT(states[5]["names"].texts(), ElementsAre("spiller"));
  EXPECT_EQ(states[6]["count"].text(), "no kernels");
  EXPECT_EQ(states[7]["count"].text(), "1–100 of 6000");
  EXPECT_THAT(states[8]["names"].texts(), ElementsAre("spiller"));
}

TEST(Html, TextStaysTextAndEstimatesAndFailuresSayWhatTheyAre) {
  const std::string markup = "</script><!--<img src=x><b>&amp;";
  Report report = estimated(reportOn(kernelAt(markup, {markup, 1, 1})));
  report.kernels[0].launches.clear();
  report.sources.replace(markup, "void k() { // " + markup + "\xff\n}\nint secret;\n\nint more;\n");
  report.problems = {{"broken.cu", Problem::Step::Measure, markup}};
  const std::string html = printed("html", report);
  EXPECT_THAT(html, Not(HasSubstr("int more")));
  const auto states = browse(html, {openFirst(), {"choose", "#block-size", "1024 threads"}});
  EXPECT_THAT(states[0]["names"].texts(), ElementsAre(markup));
  EXPECT_THAT(states[0]["header"].text(),
              AllOf(HasSubstr("estimated only"), HasSubstr("1 file could not be analysed"),
                    HasSubstr("broken.cu: not analysed"), HasSubstr(markup)));
  EXPECT_THAT(states[0]["rows"].texts(), ElementsAre("≈ 1 warning|≈ 88 (80–96)|≈ likely|≈ 0||"));
  EXPECT_THAT(states[1]["kernel"].text(),
              AllOf(HasSubstr("warning, estimated"), HasSubstr("No block size is known")));
  EXPECT_THAT(states[1]["source"].texts(), Contains("void k() { // " + markup + "�"));
  EXPECT_THAT(states[1]["tags"].texts(), AllOf(Not(Contains("img")), Not(Contains("b"))));
  EXPECT_EQ(states[1]["position"].text(), "estimated 88 registers, 25%");
  EXPECT_EQ(states[2]["position"].text(), "estimated 88 registers, 0%");
}

TEST(Html, LeavesALibrarysTextOut) {
  Report report = reportOn(kernelAt("k", {"/opt/lib.cuh", 1, 1}));
  report.sources.replace("/opt/lib.cuh", "void k() { licensed(); }\n");
  EXPECT_THAT(printed("html", report), HasSubstr("licensed"));
  report.kernels[0].location.library = report.findings[0].location.library = true;
  EXPECT_THAT(printed("html", report), Not(HasSubstr("licensed")));
}

} // namespace
} // namespace cuspill::test
