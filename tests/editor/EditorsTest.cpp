#include "tests/editor/Sources.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

TEST(Neovim, ShowsTheWarningOnTheArraysLineUntilItIsMended) {
  Sandbox sandbox;
  sandbox.write("k.cu", indexed);
  sandbox.write(".cuspill.yaml", "architectures: sm_90\n");
  sandbox.environment["HOME"] = sandbox.temporaryFolder();
  const Json states = Json::parse(sandbox.shell(formatted(
      R"(PATH=$(dirname "$CUSPILL"):$PATH '{0}' --headless -n -i NONE -u '{1}' -l '{2}' k.cu )"
      R"('3s/.*/  bins[3] += p[0] == 3;/')",
      testTool("bin/nvim"), sourcePath("integration/editors/neovim/cuspill.lua"),
      sourcePath("tests/editor/edit.lua"))));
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
