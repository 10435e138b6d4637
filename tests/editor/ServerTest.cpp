#include "lsp/Connection.h"
#include "tests/editor/Client.h"
#include "tests/editor/Sources.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

using llvm::json::Object;
using testing::StartsWith;

constexpr const char *estimated = "cuspill-local-array estimated 1:6";
constexpr const char *measured = "cuspill-local-array measured 1:6";

Strings lensesOf(Client &client, StringRef file) {
  Strings titles;
  for (const Json &lens : client.ask("codeLens", file).items())
    titles.push_back(lens["command"]["title"].text());
  return titles;
}

TEST(Server, EstimatesTheBufferAndMeasuresWhatIsSaved) {
  const Sandbox sandbox;
  sandbox.write("k.cu", mended);
  Client client(sandbox);
  client.open("k.cu", indexed);
  const Json estimate = client.awaitDiagnostics("k.cu", ElementsAre(estimated))[0];
  EXPECT_THAT(estimate["message"].text(), HasSubstr("'bins' is estimated to live in local memory"));
  EXPECT_EQ(estimate["range"]["end"]["character"].number(), 10);
  EXPECT_EQ(estimate["relatedInformation"][0]["location"]["range"]["start"]["line"].number(), 2);
  EXPECT_THAT(lensesOf(client, "k.cu"), ElementsAre(HasSubstr("estimated ")));
  EXPECT_EQ(sandbox.read("k.cu"), mended);

  client.save("k.cu", indexed);
  client.awaitDiagnostics("k.cu", ElementsAre(measured));
  const int registers =
      sandbox.check("k.cu --arch 90").target("k")["measured"]["registers"].number();
  EXPECT_THAT(
      lensesOf(client, "k.cu"),
      ElementsAre(formatted("sm_90: {0} registers, no spill, 64 bytes of stack, blocks up to 1024",
                            registers)));

  client.change("k.cu", mended);
  EXPECT_THAT(lensesOf(client, "k.cu"),
              ElementsAre(AllOf(HasSubstr("estimated"), Not(HasSubstr("stack")))));
  EXPECT_THAT(client.published.back()["diagnostics"].items(), IsEmpty());
  EXPECT_EQ(client.close(), 0);
  EXPECT_EQ(sandbox.shell("ls -A $TMPDIR"), "");
}

TEST(Server, AnEditCancelsTheMeasurementOfTheOlderText) {
  const Sandbox sandbox;
  sandbox.write("k.cu", indexed);
  sandbox.shell("mkfifo started");
  const std::string nvcc = sandbox.wrapNvcc(
      formatted(R"(case "$*" in *--dryrun*) ;; *-ptx*) echo $$ > '{0}'; exec sleep 600 ;; esac)",
                sandbox.path("started")));
  Client client(sandbox, "--arch 90 --nvcc " + nvcc);
  client.open("k.cu");
  const std::string compiler = StringRef(sandbox.shell("cat started")).trim().str();
  for (int blankLines = 1; blankLines <= 5; ++blankLines)
    client.change("k.cu", std::string(blankLines, '\n') + indexed);
  client.awaitDiagnostics("k.cu", ElementsAre("cuspill-local-array estimated 6:6"));
  sandbox.shell("timeout 60 tail --pid=" + compiler + " -f /dev/null");
  for (const Json &published : client.published)
    for (const Json &diagnostic : published["diagnostics"].items())
      EXPECT_EQ(diagnostic["range"]["start"]["line"].number(), published["version"].number());
}

TEST(Server, SurvivesABrokenBufferACrashAndAMalformedMessage) {
  const Sandbox sandbox;
  Client client(sandbox);
  client.open("never saved.cu", "__global__ void k( {");
  const Json broken =
      client.awaitDiagnostics("never saved.cu", ElementsAre(HasSubstr("cannot be estimated")));
  EXPECT_EQ(broken[0]["severity"].number(), 3);
  client.change("never saved.cu", "#pragma clang __debug crash\n");
  client.awaitDiagnostics("never saved.cu", ElementsAre(HasSubstr("Clang did not finish")));
  client.send("{not JSON");
  EXPECT_EQ(client.await([](const Json &m) { return m.has("error"); })["error"]["code"].number(),
            -32700);
  EXPECT_EQ(client.request("no/such/method", {})["error"]["code"].number(), -32601);
  client.change("never saved.cu", indexed);
  client.awaitDiagnostics("never saved.cu", ElementsAre(estimated));
}

TEST(Server, ARequestThatIsWaitingAtShutdownIsAnswered) {
  const Sandbox sandbox;
  // The toolchain is asked for its version before anything is estimated, and never answers.
  Client client(sandbox, "--arch 90 --nvcc " + sandbox.wrapNvcc("exec sleep 600"));
  client.open("k.cu", indexed);
  client.send(formatted(
      "{0}", llvm::json::Value(Object{
                 {"jsonrpc", "2.0"},
                 {"id", 1000},
                 {"method", "textDocument/codeLens"},
                 {"params",
                  Object{{"textDocument", Object{{"uri", lsp::uriOf(sandbox.path("k.cu"))}}}}}})));
  EXPECT_EQ(client.close(), 0);
  const Json answer =
      client.await([](const Json &message) { return message.has("id") && !message.has("method"); });
  EXPECT_EQ(answer["id"].number(), 1000);
  EXPECT_THAT(answer["result"].items(), IsEmpty());
}

TEST(Server, ShowsALensAndAFindingAtEachLambda) {
  const Sandbox sandbox;
  sandbox.shell(formatted("cp -r '{0}/.' .", sourcePath("tests/cases/frameworks")));
  sandbox.write(".cuspill.yaml", "flags: --extended-lambda\nexclude: third_party\nchecks:\n"
                                 "  '*': off\n  cuspill-register-spill: warning\n");
  Client client(sandbox, "--arch 90 --estimate-only");
  client.open("step.cu");
  Strings places;
  for (const Json &finding : client.awaitDiagnostics("step.cu", SizeIs(2)).items())
    places.push_back(formatted("{0} {1}", finding["range"]["start"]["line"].number(),
                               finding["message"].text()));
  EXPECT_THAT(places, UnorderedElementsAre(StartsWith(R"(5 'step: "diffuse"')"),
                                           StartsWith(R"(6 'step: "react"')")));
  EXPECT_THAT(lensesOf(client, "step.cu"), AllOf(SizeIs(6), Contains(R"(step: "advect")")));
}

TEST(Server, TheVerboseSettingTurnsOnTheLogAndAWrongSettingIsNamed) {
  const Sandbox sandbox;
  sandbox.write("k.cu", indexed);
  Client client(sandbox, "--arch 90 2> \"" + sandbox.path("log") + "\"", {},
                Object{{"initializationOptions", Object{{"verbose", true}}}});
  client.open("k.cu");
  client.awaitDiagnostics("k.cu", ElementsAre(HasSubstr("measured")));
  EXPECT_THAT(sandbox.read("log"), HasSubstr("ptxas"));
  client.notify(
      "workspace/didChangeConfiguration",
      Object{
          {"settings",
           Object{{"cuspill", Object{{"measure", 0}, {"suggest", "no"}, {"architectures", 86}}}}}});
  const Json shown = client.await([](const Json &message) {
    return message.has("method") && message["method"].text() == "window/showMessage";
  });
  EXPECT_THAT(shown["params"]["message"].text(), HasSubstr("cuspill.suggest is ignored"));
  client.awaitDiagnostics("k.cu", ElementsAre(HasSubstr("estimated")));
}

TEST(Server, ColumnsAreUtf16WhateverTheFileOnDisk) {
  const Sandbox sandbox("café #1");
  const std::string text = replaceAll(indexed, "  int bins", "/* é😀 */ int bins");
  sandbox.write("k.cu", byteOrderMark.str() + replaceAll(text, "\n", "\r\n"));
  Client client(sandbox);
  client.open("k.cu", text);
  client.awaitDiagnostics("k.cu", ElementsAre("cuspill-local-array measured 1:14"));
  EXPECT_THAT(client.ask("hover", "k.cu", 1, 15)["contents"]["value"].text(),
              HasSubstr("'bins' lives in local memory (64 bytes)"));
  EXPECT_TRUE(client.ask("hover", "k.cu", 1, 3).isNull());
}

TEST(Server, AHeaderIsCheckedThroughItsBuildAndItsBufferReachesItsIncluders) {
  const Sandbox sandbox;
  const auto header = [](StringRef body) {
    return "template <int N> " + replaceAll(body, "16", "N");
  };
  sandbox.write("include/k.cuh", header(mended));
  sandbox.write("a.cu", "#include <k.cuh>\ntemplate __global__ void k<SIZE>(int *);\n"
                        "template __global__ void k<16>(int *);\n");
  sandbox.write("build/compile_commands.json", R"([{"directory": "..", "file": "a.cu",
      "command": "nvcc -Iinclude -DSIZE=32 -arch=sm_80 -c a.cu"}])");
  sandbox.commit();
  Client client(sandbox, "--estimate-only");
  client.open("a.cu");
  client.open("include/k.cuh");
  client.change("include/k.cuh", header(indexed));
  EXPECT_THAT(client.awaitDiagnostics("include/k.cuh", ElementsAre(estimated))[0]["message"].text(),
              HasSubstr("'k<32>': 128 bytes per thread on sm_80"));
  EXPECT_THAT(lensesOf(client, "include/k.cuh"),
              ElementsAre("worst of 2: k<32>", StartsWith("sm_80: ")));
  EXPECT_THAT(
      client
          .awaitDiagnostics("a.cu", ElementsAre("cuspill-local-array estimated 0:0"))[0]["message"]
          .text(),
      StartsWith("in k.cuh:2: "));
}

TEST(Server, NoticesAHeaderThatIsGeneratedLaterOnAPathVariable) {
  Sandbox sandbox;
  sandbox.environment["CPATH"] = sandbox.path("generated") + ":" + sandbox.path("default");
  sandbox.write("default/index.h", "#define INDEX 3\n");
  sandbox.write("k.cu", "#include <index.h>\n__global__ void k(int *p) { int bins[16] = {}; "
                        "for (int i = 0; i < p[0]; ++i) ++bins[INDEX]; p[1] = bins[3]; }\n");
  Client client(sandbox);
  client.open("k.cu");
  client.awaitDiagnostics("k.cu", IsEmpty());
  sandbox.write("generated/index.h", "#define INDEX p[i]\n");
  client.awaitDiagnostics("k.cu", ElementsAre(HasSubstr("cuspill-local-array measured")));
}

TEST(Server, FollowsTheConfigurationFileAndTheEditorsSettings) {
  const Sandbox sandbox;
  sandbox.write("k.cu", indexed);
  sandbox.write(".cuspill.yaml", "architectures: 90\n");
  Client client(sandbox, "--estimate-only");
  client.open("k.cu");
  client.awaitDiagnostics("k.cu", ElementsAre(estimated));
  sandbox.write(".cuspill.yaml", "architecture: 90\n");
  client.awaitDiagnostics("k.cu", ElementsAre(HasSubstr("did you mean 'architectures'?")));
  sandbox.write(".cuspill.yaml", "architectures: 90\nchecks: {cuspill-local-array: note}");
  EXPECT_EQ(client.awaitDiagnostics("k.cu", ElementsAre(estimated))[0]["severity"].number(), 3);
  client.notify("workspace/didChangeConfiguration",
                Object{{"settings", Object{{"cuspill", Object{{"architectures", "80, 8.6"}}}}}});
  EXPECT_THAT(lensesOf(client, "k.cu"), ElementsAre(StartsWith("sm_80"), StartsWith("sm_86")));
}

TEST(Server, FindsTheBuildSettingFromTheWorkspacesFolder) {
  const Sandbox sandbox;
  sandbox.write("k.cu", indexed);
  sandbox.write("out/compile_commands.json",
                R"([{"directory": "..", "file": "k.cu", "command": "nvcc -arch=sm_86 -c k.cu"}])");
  const Object folder{{"uri", lsp::uriOf(sandbox.path())}, {"name", "project"}};
  for (Object start : {Object{}, Object{{"rootUri", nullptr},
                                        {"workspaceFolders", llvm::json::Array{Object(folder)}}}}) {
    start["initializationOptions"] = Object{{"build", "out"}};
    Client client(sandbox, "--estimate-only", {}, std::move(start));
    client.open("k.cu");
    client.awaitDiagnostics("k.cu", ElementsAre(estimated));
    EXPECT_THAT(lensesOf(client, "k.cu"), ElementsAre(StartsWith("sm_86")));
  }
}

TEST(Server, HoverGivesTheCausesAndHintsStandInForLenses) {
  const Sandbox sandbox;
  sandbox.write("k.cu", withChurn("__global__ void __launch_bounds__(1024)\n"
                                  "k(float *d, int n) { churn<96>(d, n); }\n"));
  Client client(sandbox, "--arch 90", Object{{"textDocument", Object{{"inlayHint", Object{}}}}});
  client.open("k.cu");
  client.awaitDiagnostics("k.cu", Contains("cuspill-register-spill measured 2:0"));
  EXPECT_THAT(
      client.ask("inlayHint", "k.cu")[0]["label"].text(),
      AllOf(HasSubstr("64 registers, spills "), HasSubstr("50% occupancy at 1024 threads")));
  EXPECT_THAT(client.ask("hover", "k.cu", 2, 0)["contents"]["value"].text(),
              AllOf(HasSubstr("__launch_bounds__(1024) caps it at 64 registers"),
                    HasSubstr("line 1: all 96 elements of 'held' are live")));
}

TEST(Server, APrintfDoesNotMakeAnInstantiationTheWorst) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "#include <cstdio>\n" + withChurn(R"(
    template <int N> __global__ void k(float *d, int n) { if (N == 1) printf("%d", n); else churn<N>(d, n); }
    template __global__ void k<1>(float *, int);
    template __global__ void k<64>(float *, int);)"));
  Client client(sandbox, "--arch 90 --estimate-only");
  client.open("k.cu");
  EXPECT_EQ(client.ask("codeLens", "k.cu")[0]["command"]["title"].text(), "worst of 2: k<64>");
}

TEST(Server, OffersAFixAndLeavesOtherLanguagesAlone) {
  const Sandbox sandbox;
  sandbox.write("k.cu", copied);
  Client client(sandbox, "--arch 90");
  client.open("host.cpp", "int main( {");
  EXPECT_THAT(client.diagnostics("host.cpp").items(), IsEmpty());
  client.open("k.cu");
  client.awaitDiagnostics("k.cu", ElementsAre(StartsWith("cuspill-parameter-copy")));
  EXPECT_THAT(client.ask("codeAction", "k.cu", 2).items(), IsEmpty()); // It is not confirmed yet.
  Strings titles;
  while (titles.empty()) {
    client.diagnostics("k.cu");
    titles = client.ask("codeAction", "k.cu", 2).texts("title");
  }
  EXPECT_THAT(titles, Contains(StartsWith("Declare 'table' const __grid_constant__")));
  EXPECT_THAT(client.ask("codeAction", "k.cu", 0).items(), IsEmpty());
}

TEST(Server, AConfirmedChangeBecomesACodeAction) {
  const Sandbox sandbox;
  sandbox.write("k.cu", caseText("local_array.cu"));
  Client client(sandbox);
  client.open("k.cu");
  Strings titles;
  while (titles.empty()) { // each step of the server's ends in diagnostics
    client.diagnostics("k.cu");
    titles = client.ask("codeAction", "k.cu", 2).texts("title");
  }
  EXPECT_THAT(titles, ElementsAre(AllOf(HasSubstr("unrolled selects"), HasSubstr("stack 64 → 0"),
                                        HasSubstr("keeps the meaning"))));
}

TEST(Server, NoConfigurationMakesItRunAProgram) {
  const Sandbox sandbox;
  sandbox.write("k.cu", indexed);
  for (const char *name : {"tools/g++", "tools/nvcc"})
    sandbox.write(name, formatted("#!/bin/sh\ntouch '{0}'\n", sandbox.path("ran")));
  sandbox.shell("chmod +x tools/*");
  sandbox.write("flags.rsp", "-ccbin tools/g++");
  sandbox.write("out/compile_commands.json",
                R"([{"directory": "..", "file": "k.cu", "command": "tools/nvcc -c k.cu"}])");
  for (const char *config : {"flags: -ccbin tools/g++", "flags: --options-file flags.rsp",
                             "flags: -Xcompiler -wrapper,tools/g++", "flags: -Xcompiler -Btools",
                             "flags: -Xcompiler -fplugin=tools/g++", "flags: ['-DX=$(tools/g++)']",
                             "flags: ['-Xptxas=-O1;tools/g++']", "build: out"}) {
    sandbox.write(".cuspill.yaml", config);
    Client client(sandbox);
    client.open("k.cu");
    client.awaitDiagnostics(
        "k.cu", ElementsAre(HasSubstr("an editor does not take that from .cuspill.yaml")));
    EXPECT_FALSE(exists(sandbox.path("ran"))) << config;
  }
  sandbox.write(
      ".cuspill.yaml",
      "flags: -O3 --use_fast_math -Iinclude -DNAME=pair<int> -Xcompiler -Wall,-fPIC -Xptxas -O2 "
      "-I`tools/g++`");
  Client client(sandbox);
  client.open("k.cu");
  client.awaitDiagnostics("k.cu", ElementsAre(measured));
  EXPECT_FALSE(exists(sandbox.path("ran")));
}

TEST(Server, FindsAHeadersKernelBehindMacrosAndNvccWrapper) {
  const Sandbox sandbox;
  sandbox.write("k.hpp", replaceAll(indexed, "__global__", "APP_DEVICE"));
  sandbox.write("k.cpp", "#define APP_DEVICE __global__\n#include \"k.hpp\"\n");
  sandbox.write(
      "compile_commands.json",
      formatted(R"([{{"directory": ".", "file": "k.cpp", "command": "{0}/nvcc_wrapper -c k.cpp"}])",
                toolFrom("CUSPILL_TEST_WRAPPERS")));
  Client client(sandbox);
  client.open("k.hpp");
  client.awaitDiagnostics("k.hpp", ElementsAre(measured));
}

} // namespace
} // namespace cuspill::test
