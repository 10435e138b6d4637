#include "tests/editor/Sources.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

/// What Neovim shows on opening k.cu, after the Ex command, and after saving.
Json statesAround(Sandbox &sandbox, StringRef command) {
  sandbox.write(".cuspill.yaml", "architectures: sm_90\n");
  sandbox.environment["HOME"] = sandbox.temporaryFolder();
  return Json::parse(sandbox.shell(formatted(
      R"(PATH=$(dirname "$CUSPILL"):$PATH '{0}' --headless -n -i NONE -u '{1}' -l '{2}' k.cu '{3}')",
      testTool("bin/nvim"), sourcePath("integration/editors/neovim/cuspill.lua"),
      sourcePath("tests/editor/edit.lua"), command)));
}

TEST(Neovim, FlagsAnEditThatTipsAKernelIntoSpillingBeforeItIsSaved) {
  Sandbox sandbox;
  sandbox.write(
      "k.cu",
      withChurn(
          "__global__ void __launch_bounds__(1024) k(float *d, int n) { churn<48>(d, n); }\n"));
  const Json states = statesAround(sandbox, "2s/48/62/");
  EXPECT_THAT(states[0]["diagnostics"].texts(), IsEmpty());
  EXPECT_THAT(
      states[1]["diagnostics"].texts(),
      Contains(HasSubstr("2: 'k' is likely to spill on sm_90: it is estimated to spill about")));
  EXPECT_THAT(states[2]["diagnostics"].texts(), Contains(HasSubstr("2: 'k' spills")));
}

TEST(Neovim, ShowsTheWarningOnTheArraysLineUntilItIsMended) {
  Sandbox sandbox;
  sandbox.write("k.cu", indexed);
  const Json states = statesAround(sandbox, "3s/.*/  bins[3] += p[0] == 3;/");
  EXPECT_THAT(states[0]["diagnostics"].texts(),
              ElementsAre("2: 'bins' lives in local memory in 'k': 64 bytes per thread on sm_90 "
                          "[cuspill-local-array]"));
  EXPECT_THAT(states[0]["lenses"].texts(), ElementsAre(HasSubstr("64 bytes of stack")));
  EXPECT_THAT(states[1]["diagnostics"].texts(), IsEmpty());
  EXPECT_THAT(states[2]["diagnostics"].texts(), IsEmpty());
  EXPECT_THAT(states[2]["lenses"].texts(), ElementsAre(HasSubstr("no spill, blocks up to 1024")));
  EXPECT_EQ(sandbox.read("k.cu"), mended);
}

TEST(VsCode, TheExtensionPackagesWithItsClientLibrary) {
  const Sandbox sandbox;
  const std::string listing = sandbox.shell(formatted(
      R"(cp '{0}'/*.js* '{0}'/README.md .; PATH='{1}':$PATH
         npm ci --no-audit --no-fund >&2; npm run package >&2; python3 -m zipfile -l cuspill-*.vsix)",
      sourcePath("integration/editors/vscode"), testTool("bin")));
  EXPECT_THAT(listing, AllOf(HasSubstr("extension/extension.js"),
                             HasSubstr("extension/node_modules/vscode-languageclient/node.js")));
}

} // namespace
} // namespace cuspill::test
