// `cuspill check` without a build: files, folders, headers, configuration and output.

#include "checks/Rules.h"
#include "tests/support/Oracle.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

constexpr const char *histogram =
    "__global__ void k(int *p) { int bins[16] = {}; ++bins[p[0]]; p[1] = bins[p[2]]; }\n";

struct Case {
  const char *file;
  /// "kernel check" for every finding; the other kernels must be silent.
  Strings findings;
};

class Cases : public testing::TestWithParam<Case> {};

TEST_P(Cases, FiguresArePtxassAndOnlyTheSufferingKernelsAreNamed) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText(GetParam().file));
  const Result result = sandbox.check("k.cu");
  EXPECT_THAT(result.err,
              HasSubstr("no architecture is named, so sm_80, sm_90 and sm_120 are checked"));
  for (const std::string arch : {"sm_80", "sm_90", "sm_120"})
    EXPECT_EQ(reportedRows(result, arch), ptxasRows(sandbox, "k.cu -arch=" + arch)) << arch;
  Strings findings;
  for (const Json &finding : result.json()["findings"].items())
    for (const std::string &kernel : finding["kernels"].texts())
      findings.push_back(kernel + " " +
                         finding["check"].text().substr(StringRef("cuspill-").size()));
  EXPECT_THAT(findings, testing::UnorderedElementsAreArray(GetParam().findings));
  EXPECT_THAT(result.json()["problems"].items(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(
    Measured, Cases,
    testing::Values(Case{"arch_regression.cu",
                         {"mlp_bounded register-spill", "mlp_bounded unrolled-loop",
                          "mlp_bounded arch-regression", "mlp_unbounded arch-regression"}},
                    Case{"call.cu", {"call_by_reference noinline-call"}},
                    Case{"local_array.cu", {"hist_dynamic local-array"}}, Case{"math.cu", {}},
                    Case{"occupancy.cu", {"ring<126> occupancy-cliff", "ring<80> launch-failure"}},
                    Case{"unroll.cu",
                         {"unroll_96 register-spill", "unroll_96 local-array",
                          "unroll_96 unrolled-loop"}},
                    Case{"wide_index.cu", {}}),
    [](const auto &info) { return StringRef(info.param.file).split('.').first.str(); });

TEST(Estimate, FollowsLivenessNotTheLookOfTheSource) {
  const Sandbox sandbox;
  for (const char *file :
       {"local_array.cu", "unroll.cu", "wide_index.cu", "math.cu", "occupancy.cu"})
    sandbox.write(file, caseText(file));
  const Result result = sandbox.check(". --arch sm_90");
  for (const char *kernel : {"huge_but_free", "long_chain", "stride_64", "angle", "walk_64",
                             "ring<80>", "ring<126>", "unroll_96"}) {
    const Json target = result.target(kernel);
    EXPECT_LE(target["estimate"]["low"].number(), target["measured"]["registers"].number())
        << kernel;
    EXPECT_GE(target["estimate"]["high"].number(), target["measured"]["registers"].number())
        << kernel;
    EXPECT_EQ(target["estimate"]["spill"].boolean(),
              target["measured"]["spill_store_bytes"].number() > 0)
        << kernel;
  }
  EXPECT_EQ(result.target("huge_but_free")["estimate"]["stack_bytes"].number(), 0);
}

TEST(Check, TheExamplesGiveWarningsAndNoError) {
  const Result result = Sandbox().check("'" + sourcePath("examples") + "'");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.checks(),
              AllOf(Contains("cuspill-register-spill"), Contains("cuspill-local-array")));
  EXPECT_THAT(result.json()["findings"].texts("level"), Each("warning"));
}

TEST(Check, TextReadsLikeACompilers) {
  const Sandbox sandbox;
  sandbox.write("src/k.cu", "__global__ void k(int *p) {\n\t/* é */ int bins[16] = {};\n  "
                            "++bins[p[0]]; p[1] = bins[p[2]]; }\n");
  const Result result = sandbox.cuspill("check k.cu --arch 90", "src");
  EXPECT_THAT(result.out,
              testing::StartsWith("k.cu:2:15: warning: 'bins' lives in local memory in 'k': 64 "
                                  "bytes per thread on sm_90 [cuspill-local-array]\n"
                                  "    2 |     /* é */ int bins[16] = {};\n"
                                  "      |                 ^\n"
                                  "k.cu:3:5: note: "));
  EXPECT_THAT(result.out, AllOf(HasSubstr("Worst kernels on sm_90"),
                                testing::EndsWith("1 kernel in 1 file: 1 warning\n")));
  EXPECT_THAT(sandbox.cuspill("check src --arch 90 --color always").out, HasSubstr("\x1b["));
  EXPECT_THAT(sandbox.shell("TERM=xterm script -qec '\"$CUSPILL\" check src --arch 90' /dev/null"),
              HasSubstr("35mwarning: "));
}

TEST(Check, ExitStatusFollowsFailOnAndNeverAnEstimate) {
  const Sandbox sandbox;
  sandbox.write("k.cu", histogram);
  EXPECT_EQ(sandbox.check("k.cu --arch 90").status, 0);
  EXPECT_EQ(sandbox.check("k.cu --arch 90 --fail-on warning").status, 1);
  EXPECT_EQ(sandbox.check("k.cu --arch 90 --fail-on warning --estimate-only").status, 0);
  sandbox.write(".cuspill.yaml", "checks: {cuspill-local-array: error}");
  EXPECT_EQ(sandbox.check("k.cu --arch 90").status, 1);
  EXPECT_EQ(sandbox.check("k.cu --arch 90 --fail-on never").status, 0);
}

TEST(Check, EachSideAloneLeavesTheOtherNull) {
  const Sandbox sandbox;
  sandbox.write("k.cu", histogram);
  const std::string nvcc =
      sandbox.wrapNvcc(R"(case "$*" in *--dryrun* | *--list-gpu-code*) ;; *) exit 1 ;; esac)");
  const Result estimated = sandbox.check("k.cu --arch 90 --estimate-only --nvcc " + nvcc);
  EXPECT_EQ(estimated.status, 0);
  EXPECT_TRUE(estimated.target("k")["measured"].isNull());
  EXPECT_EQ(estimated.finding("cuspill-local-array")["evidence"].text(), "estimated");
  EXPECT_TRUE(sandbox.check("k.cu --arch 90 --measure-only").target("k")["estimate"].isNull());
}

TEST(Check, GivesTheSameBytesWhateverTheJobsTheCacheOrTheCheckout) {
  const Sandbox one;
  const Sandbox other("another place");
  for (const Sandbox *sandbox : {&one, &other}) {
    sandbox->write("b.cu", caseText("unroll.cu"));
    sandbox->write("a.cu",
                   "namespace {" + std::string(histogram) + "} void f() { k<<<1, 32>>>(0); }");
    sandbox->write("c.cu", "not CUDA");
  }
  const std::string before = one.listing();
  const std::string expected = one.check(". --arch 80,90 -j1 --no-cache").out;
  EXPECT_EQ(other.check("c.cu b.cu a.cu a.cu --arch 90,80 -j8").out, expected);
  EXPECT_EQ(other.check(". --arch 80,90 -j 2").out, expected);
  EXPECT_EQ(one.listing(), before);
  EXPECT_EQ(one.shell("ls -A $TMPDIR"), "");
}

TEST(Check, AFileAsPeopleSaveItGivesTheCleanFilesResult) {
  const std::string source = "// caf\xc3\xa9\n" + caseText("call.cu");
  const auto resultFor = [](StringRef folder, const std::string &text) {
    const Sandbox sandbox(folder);
    sandbox.write("k.cu", text);
    return sandbox.check("k.cu --arch 90").out;
  };
  const std::string clean = resultFor("plain", source);
  EXPECT_THAT(clean, HasSubstr("cuspill-noinline-call"));
  EXPECT_EQ(resultFor("plain", "\xEF\xBB\xBF" + replaceAll(source, "\n", "\r\n")), clean);
  EXPECT_EQ(resultFor("plain", replaceAll(source, "\xc3\xa9", "\xe9")), clean);
  EXPECT_EQ(resultFor("my café (1), it's", source), clean);
}

TEST(Check, TheConfigurationIsFoundUpwardFromEachFile) {
  const Sandbox sandbox;
  sandbox.write(".cuspill.yaml",
                "architectures: 86\nflags: -Iinclude -DSIZE=16\nexclude: vendor\n");
  sandbox.write("include/size.h", "constexpr int size = SIZE;");
  sandbox.write("src/deep/k.cu", "#include <size.h>\n" + replaceAll(histogram, "16", "size"));
  sandbox.write("quiet/.cuspill.yaml", "architectures: 80\nchecks: {cuspill-local-array: off}");
  sandbox.write("quiet/q.cu", replaceAll(histogram, " k(", " q("));
  sandbox.write("vendor/broken.cu", "not CUDA");
  const Result result = sandbox.check("../..", "src/deep");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.finding("cuspill-local-array")["file"].text(), "src/deep/k.cu");
  EXPECT_THAT(result.finding("cuspill-local-array")["archs"].texts(), ElementsAre("sm_86"));
  EXPECT_EQ(result.target("q", "sm_80")["measured"]["stack_bytes"].number(), 64);
  EXPECT_EQ(
      sandbox.check("src --arch 90 -- -DSIZE=32").target("k")["measured"]["stack_bytes"].number(),
      128);
}

TEST(Check, NolintSilencesOnlyItsCheckAndItsLine) {
  const Sandbox sandbox;
  const auto named = [](StringRef name) {
    return replaceAll(StringRef(histogram).rtrim(), " k(", " " + name.str() + "(");
  };
  sandbox.write("k.cu",
                named("a") + " // NOLINT(cuspill-local-array)\n// NOLINTNEXTLINE(cuspill-*)\n" +
                    named("b") + "\n" + named("c") + " // NOLINT(cuspill-register-spill)\n");
  EXPECT_THAT(sandbox.check("k.cu --arch 90").finding("cuspill-local-array")["kernels"].texts(),
              ElementsAre("c"));
}

TEST(Header, IsCheckedThroughTheFilesThatIncludeIt) {
  const Sandbox sandbox;
  sandbox.write("include/k.cuh", "template <int N> " + replaceAll(histogram, "16", "N"));
  sandbox.write("include/all.cuh", "#include \"k.cuh\"\n");
  sandbox.write("a.cu", "#include \"include/all.cuh\"\ntemplate __global__ void k<16>(int "
                        "*);\n__global__ void other() {}");
  sandbox.write("b.cu", "#include \"include/k.cuh\"\ntemplate __global__ void k<32>(int *);");
  sandbox.write("stray.cu", "#include <missing.h>");
  const Result result = sandbox.check("include/k.cuh --arch 90");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.json()["kernels"].texts("name"), ElementsAre("k<16>", "k<32>"));
  EXPECT_EQ(result.finding("cuspill-local-array")["file"].text(), "include/k.cuh");
}

TEST(Header, ThatNothingIncludesIsCompiledAloneAndNeverCleanWithoutAKernel) {
  const Sandbox sandbox;
  sandbox.write("whole.cuh", std::string("#pragma once\n") + histogram);
  sandbox.write("template.cuh", std::string("template <int N> ") + histogram);
  EXPECT_THAT(sandbox.check("whole.cuh --arch 90").checks(), ElementsAre("cuspill-local-array"));
  const Result result = sandbox.check("template.cuh --arch 90");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("instantiates no kernel"));
}

TEST(Doctor, ShowsTheToolkitAndTriesAKernel) {
  const Sandbox sandbox;
  const Result result = sandbox.cuspill("doctor");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr("CUDA 1"), HasSubstr("host compiler"), HasSubstr("sm_90"),
                                HasSubstr("registers on sm_80")));
  const Result broken = sandbox.cuspill("doctor -- -ccbin /no/such/g++");
  EXPECT_EQ(broken.status, 2);
  EXPECT_THAT(broken.out, HasSubstr("/no/such/g++"));
}

TEST(Docs, EveryCheckIsInTheHelpAndHasAPageInTheIndex) {
  const std::string help = Sandbox().cuspill("--help").out;
  const std::string index = must(readBytes(sourcePath("docs/checks/README.md")));
  for (const std::string &check : ruleNames()) {
    EXPECT_THAT(help, HasSubstr(check));
    EXPECT_THAT(index, HasSubstr("(" + check + ".md)"));
    EXPECT_THAT(must(readBytes(sourcePath("docs/checks/" + check + ".md"))),
                testing::StartsWith("# " + check));
  }
}

} // namespace
} // namespace cuspill::test
