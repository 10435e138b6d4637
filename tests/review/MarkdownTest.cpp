#include "tests/review/Samples.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuspill::test {
namespace {

using testing::StartsWith;

/// As GitHub's own library renders it, raw HTML let through.
std::string rendered(const Report &report) {
  const Sandbox sandbox;
  sandbox.write("summary.md", printed("markdown", report));
  return sandbox.shell("'" + testTool("bin/cmark-gfm") +
                       "' --unsafe -e table -e strikethrough -e autolink -e tasklist -e footnotes "
                       "summary.md");
}

/// What lies between each opening and the next closing.
Strings between(StringRef text, StringRef opening, StringRef closing) {
  Strings found;
  for (const StringRef part : llvm::drop_begin(llvm::split(text, opening)))
    found.push_back(part.split(closing).first.str());
  return found;
}

/// Each row of the tables' bodies, with its cells parted by " | " and without their markup.
Strings rowsIn(StringRef html) {
  Strings rows;
  for (const std::string &row : between(html, "<tr>", "</tr>")) {
    Strings cells;
    for (const std::string &cell : between(row, "<td", "</td>"))
      cells.push_back(llvm::join(between(replaceAll(cell, "<br>", " "), ">", "<"), ""));
    if (!cells.empty())
      rows.push_back(llvm::join(cells, " | "));
  }
  return rows;
}

std::string verdictOf(const Report &report) {
  return StringRef(printed("markdown", report)).split('\n').first.str();
}

Diff diffWith(StringRef name, std::vector<Change> changes) {
  return {.kind = BaselineKind::Revision, .name = name.str(), .changes = std::move(changes)};
}

Change changeOf(StringRef kernel, Change::Status status, const ResourceUsage &after,
                unsigned sm = 90) {
  return {.status = status,
          .kernel = {"k.cu", kernel.str()},
          .target = {.arch = {sm}, .ptx = {sm}, .toolkit = "13.0.88"},
          .before = status == Change::Status::New
                        ? std::nullopt
                        : std::optional<Change::Side>({{.registers = 48}, Occupancy{256, 5, 63}}),
          .after = {{after, Occupancy{256, 4, 50}}}};
}

TEST(Markdown, RegistersSavedAroundCallsAreNoSpillOfANewKernel) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "");
  sandbox.commit();
  sandbox.write("k.cu", "__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); "
                        "}\n__global__ void k(int *p) { p[0] = fib(p[1]); }\n");
  const Result result = sandbox.check(
      "k.cu --arch 90 --against HEAD --shard 1/1 -o shard.json --report markdown=page.md");
  ASSERT_GT(Json::parse(sandbox.read(
                "shard.json"))["kernels"][0]["targets"][0]["measured"]["spill_store_bytes"]
                .number(),
            0);
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(sandbox.read("page.md"),
              AllOf(HasSubstr("no kernel is worse"), Not(HasSubstr("new kernel spills"))));
  EXPECT_EQ(sandbox.cuspill("merge shard.json --format markdown").out, sandbox.read("page.md"));
}

TEST(Markdown, NamesPathsAndMessagesStayText) {
  const Strings texts{"k<a|b>",          "a\\|b",           "`a``b`",
                      "**a** _b_ ~~c~~", "[a](b) ![c]",     "<img src=x> </details>",
                      "@team #12 GH-3",  ":tada: $x$ &lt;", "www.example.invalid a@example.invalid",
                      "a\n\n# b\n```",   "it's 'x' y"};
  for (const std::string &text : texts) {
    Report report = reportOn(kernelAt(text, {text, 3, 1}));
    report.findings[0].notes = {{"see " + text, {"other/" + text, 4}}};
    report.findings[0].fix = {"Declare " + text, {{}}};
    report.problems = {{text, Problem::Step::Measure, text}};
    report.notices = {text};
    Report compared = report;
    compared.baseline = diffWith(text, {changeOf(text, Change::Status::Worse, {.registers = 64})});

    std::string escaped = replaceAll(text, "\n", "\\n");
    for (const auto &[from, to] : {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}})
      escaped = replaceAll(escaped, from, to);
    for (const std::string &html : {rendered(report), rendered(compared)}) {
      EXPECT_THAT(html, HasSubstr("<td><code>" + escaped + "</code><br>"));
      EXPECT_THAT(rowsIn(html), ElementsAre(HasSubstr(escaped + " ")));
      std::set<std::string> tags;
      for (const std::string &tag : between(html, "<", ">"))
        tags.insert(StringRef(tag).ltrim('/').split(' ').first.str());
      EXPECT_THAT(tags, UnorderedElementsAre("p", "strong", "code", "pre", "table", "thead",
                                             "tbody", "tr", "th", "td", "br", "ul", "li", "hr"))
          << html;
      // GitHub goes on to look for these outside code.
      const std::string outside = llvm::join(between(html, "</code>", "<code"), " ");
      EXPECT_THAT(outside, Not(testing::ContainsRegex("[@#$]|:tada|GH-3|www"))) << html;
    }
  }
}

TEST(Markdown, AMessageReadsAsASentence) {
  Report report = reportOn(kernelAt("k", {"k.cu", 3, 1}));
  report.findings[0].message =
      "'k<1, 2>' (64-bit) on sm_90: __launch_bounds__(512, 2) caps it, 50% → 25%";
  EXPECT_THAT(printed("markdown", report),
              HasSubstr("`k.cu:3`: `k<1, 2>` (64-bit) on sm_90: `__launch_bounds__(512, 2)` caps "
                        "it, 50% → 25% (cuspill-register-spill)\n"));
}

TEST(Markdown, TheWorstKernelComesFirstAndTheRestIsFolded) {
  using enum Change::Status;
  Report report{.files = 1};
  report.baseline =
      diffWith("main", {changeOf("slight", Worse, {.registers = 64, .spillStoreBytes = 8}),
                        changeOf("heavy", Worse, {.registers = 64, .spillStoreBytes = 4}, 80),
                        changeOf("heavy", Worse, {.registers = 64, .spillStoreBytes = 500}),
                        changeOf("born", New, {.registers = 64, .spillStoreBytes = 90}),
                        changeOf("plain", New, {.registers = 20}),
                        changeOf("better", Improved, {.registers = 40}),
                        changeOf("other", Changed, {.registers = 50})});
  EXPECT_THAT(verdictOf(report), HasSubstr("2 kernels are worse than in `main` and 1 new kernel"));
  const std::string html = rendered(report);
  const auto [open, folded] = StringRef(html).split("<details>");
  EXPECT_THAT(rowsIn(open),
              ElementsAre("worse | heavy k.cu | sm_90 | 48 → 64 | 0 → 500 | 0 | 0 | 63% → 50%",
                          StartsWith("worse | heavy k.cu | sm_80"), StartsWith("new | born"),
                          StartsWith("worse | slight")));
  EXPECT_THAT(rowsIn(folded),
              ElementsAre(StartsWith("new | plain"), StartsWith("improved | better"),
                          StartsWith("changed | other")));
}

TEST(Markdown, TheVerdictCallsNothingCleanThatWasNotAnalysedOrMeasured) {
  Report report{.files = 1, .kernels = {kernelAt("k", {"k.cu", 1, 1})}};
  EXPECT_EQ(verdictOf(report), "**cuspill: no findings.** Checked 1 kernel in 1 file.");
  EXPECT_THAT(verdictOf(estimated(report)), HasSubstr("estimated only"));
  report.baseline = diffWith("main", {});
  EXPECT_THAT(verdictOf(report), HasSubstr("no kernel is worse than in `main`; no new findings"));
  report.problems = {{"b.cu", Problem::Step::Measure, "no such header"}};
  EXPECT_EQ(verdictOf(report),
            "**cuspill: 1 file could not be analysed.** Checked 1 kernel in 1 file.");
  EXPECT_THAT(rendered(report), AllOf(HasSubstr("no such header"), Not(HasSubstr("<details>"))));
  EXPECT_EQ(verdictOf({.problems = report.problems}), "**cuspill: nothing was analysed.**");
}

TEST(Markdown, AnEstimateSaysThatItIsOne) {
  const std::string html = rendered(estimated(reportOn(kernelAt("k", {"k.cu", 1, 1}))));
  EXPECT_THAT(rowsIn(html),
              ElementsAre("k k.cu | sm_90 | ≈88 (80-96) | likely | ≈0 | - | estimated"));
  EXPECT_THAT(html, HasSubstr("<strong>warning, estimated</strong>"));
}

TEST(Markdown, KnownFindingsAreFoldedAndLeftOutOfTheVerdict) {
  Report report = reportOn(kernelAt("k", {"k.cu", 1, 1}));
  report.baseline = diffWith("main", {});
  report.findings[0].known = true;
  EXPECT_THAT(verdictOf(report), HasSubstr("no new findings"));
  EXPECT_THAT(between(rendered(report), "<details>", "</details>"),
              ElementsAre(AllOf(HasSubstr("that the baseline has too"), HasSubstr("spills"))));
}

TEST(Markdown, FitsACommentHoweverMuchThereIsToSay) {
  Report report{.files = 3000};
  Diff baseline{BaselineKind::Revision, std::string(9000, '`')};
  for (unsigned at = 0; at < 3000; ++at) {
    const std::string name = formatted("k{0}", at) + std::string(at % 2 == 0 ? 8000 : 0, 'x');
    report.findings.push_back(spillOf(kernelAt(name, {name + ".cu", 1, 1})));
    report.findings.back().known = at % 3 == 0;
    report.problems.push_back({name + ".cu", Problem::Step::Measure, name});
    report.notices.push_back(name);
    baseline.changes.push_back(changeOf(name, Change::Status::Worse, {.stackBytes = at}));
  }
  report.baseline = baseline;
  const size_t bytes = printed("markdown", report).size();
  EXPECT_LT(bytes, 65536U);
  EXPECT_GT(bytes, 50000U);
  const std::string html = rendered(report);
  const Strings rows = rowsIn(html);
  EXPECT_THAT(rows.at(0), StartsWith("worse | k2999 "));
  EXPECT_THAT(html, HasSubstr(formatted("<p>{0} of them did not fit", 3000 - rows.size())));
}

} // namespace
} // namespace cuspill::test
