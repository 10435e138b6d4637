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

Action openFirst() { return {"click", "#kernels a.name"}; }
Action sortByRegisters() { return {"click", "#sort-registers"}; }
Action back() { return {"history", "", "-1"}; }

TEST(Html, ShowsARealRegressionItsEditItsSpillsAndItsMachineCode) {
  const Sandbox sandbox;
  commitProject(sandbox);
  commitSpill(sandbox);
  const Result result = sandbox.check("--against HEAD~ --report html=report.html");
  const auto states = browse(sandbox.read("report.html"), {{"choose", "#only", "changed"},
                                                           openFirst(),
                                                           {"click", "#findings a"},
                                                           {"click", "#sass summary"},
                                                           {"press", "", "Escape"},
                                                           {"choose", "#only", ""},
                                                           {"type", "#search", "old"},
                                                           openFirst()});
  EXPECT_THAT(states[0]["names"].texts(), ElementsAre("fits", "old"));
  EXPECT_THAT(states[0]["loaded"].texts(), IsEmpty());
  EXPECT_TRUE(states[0]["styled"].boolean());
  EXPECT_THAT(states[0]["worse"].text(),
              AllOf(HasSubstr("fits"), HasSubstr("spill 0 → "), Not(HasSubstr("old"))));
  EXPECT_THAT(states[0]["inLoops"].text(), AllOf(HasSubstr("fits"), HasSubstr("old")));
  const Json fits = result.target("fits");
  EXPECT_THAT(states[1]["rows"].texts(),
              ElementsAre(AllOf(StartsWith("sm_90 worse|"),
                                HasSubstr(formatted(
                                    "|0 → {0}|{1}|", fits["measured"]["spill_store_bytes"].number(),
                                    fits["spill_instructions"]["in_loops"].number())))));
  EXPECT_EQ(states[2]["position"].text(),
            formatted("{0} registers, {1}%", fits["measured"]["registers"].number(),
                      fits["occupancy"]["percent"].number()));
  EXPECT_TRUE(states[2]["onCurve"].boolean());
  EXPECT_THAT(states[2]["source"].texts(),
              AllOf(Contains("  churn<tile>(d, n);"),
                    Contains(HasSubstr("__launch_bounds__(1024, 2) caps it at 32 registers")),
                    Contains(HasSubstr("'held' is spilled")),
                    Contains(HasSubstr("spill instructions in a loop"))));
  EXPECT_THAT(states[2]["gauges"].texts(), Contains(HasSubstr("+")));
  EXPECT_THAT(states[2]["edit"].texts(),
              ElementsAre(HasSubstr("tile = 16"), HasSubstr("tile = 40")));
  EXPECT_EQ(states[2]["sass"].text(), "");
  EXPECT_NE(states[3]["chosen"].text(), "");
  EXPECT_THAT(states[4]["sass"].text(), AllOf(HasSubstr("STL"), HasSubstr("spill store: 'held'")));
  EXPECT_EQ(states[5]["address"].text(), "#only=changed");
  EXPECT_THAT(states[8]["findings"].texts(),
              ElementsAre(AllOf(HasSubstr("in the baseline too"), HasSubstr("'old' spills"))));
}

TEST(Html, AKernelShowsOnlyWhatIsTrueOfItOnTheChosenTarget) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn(R"(
template <int N> __global__ void __launch_bounds__(1024) k(float *d, int n) {
#if __CUDA_ARCH__ == 900
  churn<N>(d, n);
#endif
}
void go(float *d) { k<72><<<1, 1024>>>(d, 1); k<96><<<1, 1024>>>(d, 1); }
)"));
  const auto states = browse(sandbox.cuspill("check k.cu --arch 80,90,120 --format html").out,
                             {{"type", "#search", "k<72>"},
                              openFirst(),
                              {"click", "#kernel tbody a"},
                              {"resize", "", "375"},
                              back(),
                              {"click", "#targets a:nth-child(2)"}});
  EXPECT_THAT(states[0]["rows"].texts(), Each(StartsWith("sm_90|")));
  EXPECT_THAT(states[2]["findings"].texts(),
              ElementsAre(AllOf(StartsWith("k.cu:"), HasSubstr("'k<72>' spills"),
                                Not(HasSubstr("k<96>")))));
  EXPECT_THAT(states[3]["findings"].texts(), IsEmpty());
  EXPECT_THAT(states[3]["page"].text(),
              AllOf(HasSubstr("Findings on sm_80"), HasSubstr("It has others on sm_90")));
  EXPECT_THAT(states[6]["rows"].texts(), ElementsAre(StartsWith("sm_80|")));
  EXPECT_EQ(states[6]["focused"].text(), "sm_80");
  for (const Json &state : states) {
    EXPECT_FALSE(state["tooWide"].boolean()) << state["address"].text();
    EXPECT_GE(state["smallestText"].number(), 11);
  }
}

TEST(Html, AGainOfAWorseKernelIsShownAsOneAndWhatFailedIsNotClean) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn(R"(
__global__ void __launch_bounds__(1024, 1) k(float *d, int n) { churn<44>(d, n); }
void go(float *d) { k<<<1, 1024>>>(d, 1); })"));
  sandbox.commit();
  sandbox.edit("k.cu", "(1024, 1)", "(1024, 2)");
  const Json page =
      browse(sandbox.cuspill("check k.cu --arch 90 --against HEAD --format html").out, {})[0];
  EXPECT_THAT(page["improvedCells"].texts(), ElementsAre(HasSubstr(" → 32"), "50% → 100%"));
  EXPECT_THAT(page["worseCells"].texts(), ElementsAre(StartsWith("0 → "), StartsWith("0 → ")));
  EXPECT_THAT(page["worse"].text(), HasSubstr("; better: registers"));

  const Report failed{.problems = {{"broken.cu", Problem::Step::Measure, "no"}}};
  EXPECT_EQ(browse(printed("html", failed), {})[0]["inLoops"].text(),
            "Spills in a loop ?That is not known for 1 file.");
}

Report manyKernels(unsigned count) {
  Report report{.files = count / 100};
  for (unsigned at = 0; at < count; ++at)
    report.kernels.push_back(kernelAt(formatted("k<{0}>", at),
                                      {formatted("f{0}.cu", at / 100), at + 1},
                                      {.registers = 20 + at % 200}));
  return report;
}

TEST(Html, SortsFiltersAndPagesFortyThousandKernels) {
  Report report = manyKernels(40'000);
  report.kernels[77] = kernelAt("few", {"f0.cu", 78}, {.registers = 9});
  report.kernels[4000] = kernelAt("many", {"f40.cu", 1}, {.registers = 255});
  report.kernels[5000] = kernelAt("heavy", {"f50.cu", 1}, {.registers = 64, .spillStoreBytes = 8});
  report.findings = {spillOf(report.kernels[5000]), spillOf(report.kernels[77])};
  report.findings[1].check = "cuspill-local-array";
  report.findings[1].location = {"tile.cuh", 3};
  const auto states = browse(printed("html", report), {sortByRegisters(),
                                                       sortByRegisters(),
                                                       {"click", "#next"},
                                                       {"type", "#search", "F59.CU k<599"},
                                                       {"type", "#search", "spill"},
                                                       {"type", "#search", "tile.cuh"},
                                                       {"open", "", "#only=spill"},
                                                       {"open", "", "#registers=9-16"}});
  EXPECT_EQ(states[0]["count"].text(), "1–100 of 40,000 kernels");
  EXPECT_EQ(states[0]["names"][0].text(), "heavy");
  EXPECT_THAT(states[0]["inLoops"].text(), HasSubstr("not known for 1 kernel"));
  EXPECT_EQ(states[1]["names"][0].text(), "many");
  EXPECT_EQ(states[2]["names"][0].text(), "few");
  EXPECT_EQ(states[3]["count"].text(), "101–200 of 40,000 kernels");
  EXPECT_THAT(states[4]["names"].texts(), AllOf(SizeIs(10), Each(StartsWith("k<599"))));
  EXPECT_THAT(states[5]["names"].texts(), ElementsAre("heavy"));
  EXPECT_THAT(states[6]["names"].texts(), ElementsAre("few"));
  EXPECT_THAT(states[7]["names"].texts(), ElementsAre("heavy"));
  EXPECT_THAT(states[8]["names"].texts(), ElementsAre("few"));
}

TEST(Html, BackRestoresEachChoiceAndClosingAKernelLeavesNoStep) {
  const auto states =
      browse(printed("html", manyKernels(300)), {sortByRegisters(),
                                                 {"type", "#search", "f1.cu"},
                                                 openFirst(),
                                                 {"click", "#close"},
                                                 back(),
                                                 back(),
                                                 {"focus", "#kernels tbody tr:nth-child(30) a"},
                                                 {"print"}});
  EXPECT_EQ(states[2]["address"].text(), "#filter=f1.cu&sort=registers");
  EXPECT_EQ(states[3]["kernel"].text(), "k<199>");
  for (const auto [now, earlier] : {std::pair(4, 2), {5, 1}, {6, 0}})
    for (const char *key : {"address", "filter", "count", "kernel"})
      EXPECT_EQ(states[now][key].text(), states[earlier][key].text()) << now << " " << key;
  EXPECT_FALSE(states[7]["focusHidden"].boolean());
  EXPECT_THAT(states[8]["names"].texts(), SizeIs(300));
}

TEST(Html, ALinkOpensTheSameKernelInALaterRunOrSaysThatItIsGone) {
  Report report = manyKernels(3);
  const std::string link =
      browse(printed("html", report), {sortByRegisters(), openFirst()})[2]["address"].text();
  report.kernels.insert(report.kernels.begin(), kernelAt("added", {"f0.cu", 1}));
  report.kernels.back().location.line += 10;
  const auto later = browse(printed("html", report), {{"open", "", link}, {"click", "#close"}});
  EXPECT_EQ(later[1]["kernel"].text(), "k<2>");
  EXPECT_EQ(later[2]["address"].text(), "#sort=registers");
  report.kernels.pop_back();
  const Json gone = browse(printed("html", report), {{"open", "", link}})[1];
  EXPECT_THAT(gone["missing"].text(), HasSubstr("not in this report"));
  EXPECT_THAT(gone["names"].texts(), ElementsAre("k<1>", "k<0>"));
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
  EXPECT_THAT(states[0]["rows"].texts(), ElementsAre("sm_90|≈ 88 (80–96)|≈ likely|?|≈ 0|?|?"));
  EXPECT_THAT(states[1]["page"].text(),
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
