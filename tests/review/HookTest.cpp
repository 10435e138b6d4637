#include "tests/review/Samples.h"

namespace cuspill::test {
namespace {

constexpr const char *blocked = "error: 'fits' is worse than its baseline";

class Hook : public testing::Test {
protected:
  void SetUp() override {
    commitProject(sandbox);
    sandbox.environment["PRE_COMMIT_HOME"] = sandbox.temporaryFolder() + "/pre-commit";
  }

  void installPlainHook() const {
    sandbox.shell("cp '" + sourcePath("integration/git/pre-commit") + "' .git/hooks");
  }

  /// The hooks' repository has only what pre-commit reads, so that it is quick to clone.
  void installPreCommit(StringRef hooks) const {
    tool.shell(formatted("mkdir integration; cp -r '{0}' integration; cp '{1}' .; ln -s '{2}' dev",
                         sourcePath("integration/pre-commit"), sourcePath(".pre-commit-hooks.yaml"),
                         sourcePath("dev")));
    tool.commit();
    sandbox.write(".pre-commit-config.yaml",
                  formatted("repos:\n- repo: {0}\n  rev: '{1}'\n  hooks: {2}\n", tool.path(),
                            StringRef(tool.shell("git rev-parse HEAD")).trim(), hooks));
    sandbox.commit();
    sandbox.shell(testTool("bin/pre-commit") + " install");
  }

  /// What the command prints, after "passed" or "refused".
  std::string attempt(StringRef command) const {
    const ProcessOutput output = runIn(sandbox, {"bash", "-ec", command.str()});
    return (output.status == 0 ? "passed\n" : "refused\n") + output.out + output.err;
  }
  std::string commitAll() const { return attempt("git add -A; git commit -qm change"); }
  static auto passes() { return testing::StartsWith("passed"); }
  static auto refusedWith(const std::string &words) {
    return AllOf(testing::StartsWith("refused"), HasSubstr(words));
  }

  Sandbox sandbox;
  Sandbox tool;
};

TEST_F(Hook, PreCommitWithNoConfigurationBlocksOnlyANewSpill) {
  sandbox.shell("git rm -q .cuspill.yaml");
  sandbox.environment["CUSPILL"] = std::nullopt; // so that the hook builds its own
  installPreCommit("[{id: cuspill}]");
  EXPECT_THAT(attempt("echo text > notes.md; git add notes.md; git commit -qm notes"),
              AllOf(passes(), HasSubstr("Passed")));
  sandbox.edit("kernels.cu", "__global__", "// harmless\n__global__");
  EXPECT_THAT(commitAll(), AllOf(passes(), HasSubstr("Passed")));
  sandbox.edit("churn.cuh", "tile = 16", "tile = 40");
  EXPECT_THAT(commitAll(), AllOf(refusedWith(blocked), HasSubstr("[cuspill-regression]"),
                                 Not(HasSubstr("'old'"))));
  EXPECT_THAT(attempt("SKIP=cuspill git commit -qm anyway"), passes());
}

TEST_F(Hook, PreCommitJudgesWhatIsStagedAndARangeOfCommits) {
  installPreCommit("[{id: cuspill, args: [--measure-only, --, -DTILE=40]}]");
  sandbox.edit("churn.cuh", "tile = 16", "tile = TILE");
  sandbox.shell("git add churn.cuh; git show HEAD:churn.cuh > churn.cuh");
  EXPECT_THAT(attempt("git commit -qm staged"), refusedWith(blocked));
  sandbox.shell("git commit -qnm staged; git checkout -q .");
  EXPECT_THAT(attempt(testTool("bin/pre-commit") + " run --from-ref HEAD~ --to-ref HEAD"),
              refusedWith(blocked));
}

TEST_F(Hook, PreCommitSeesAnyFileAndADeletionButNotWhatItsConfigurationExcludes) {
  sandbox.write("first/tile.def", "16\n");
  sandbox.write("second/tile.def", "40\n");
  sandbox.edit("churn.cuh", "tile = 16", "tile =\n#include <tile.def>\n");
  installPreCommit(
      "[{id: cuspill, exclude: kernels.cu, args: [--measure-only, --, -Ifirst, -Isecond]}]");
  sandbox.write("first/tile.def", "44\n");
  EXPECT_THAT(commitAll(), refusedWith(blocked));
  EXPECT_THAT(attempt("git rm -qf first/tile.def; git commit -qm delete"), refusedWith(blocked));
  sandbox.shell("git reset -q --hard");
  sandbox.edit("kernels.cu", "  churn<tile>", "  churn<40>");
  EXPECT_THAT(commitAll(), passes());
}

TEST_F(Hook, TheEstimateWarnsAndNeverBlocks) {
  installPreCommit("[{id: cuspill-estimate}]");
  sandbox.edit("churn.cuh", "tile = 16", "tile = 60");
  sandbox.write("broken.cu", "not CUDA");
  EXPECT_THAT(commitAll(), AllOf(passes(), HasSubstr("'fits' is likely to spill"),
                                 HasSubstr("broken.cu: cannot be estimated")));
}

TEST_F(Hook, ThePlainHookJudgesTheStagedContentAndTouchesNothing) {
  installPlainHook();
  sandbox.edit("kernels.cu", "  churn<tile>", "  churn<40>");
  sandbox.shell("git add kernels.cu; git show HEAD:kernels.cu > kernels.cu");
  EXPECT_THAT(
      attempt("git commit -qm staged"),
      AllOf(refusedWith("kernels.cu:3:1: " + std::string(blocked)), HasSubstr("churn<40>")));
  EXPECT_EQ(sandbox.shell("git status --porcelain; ls -A $TMPDIR"), "MM kernels.cu\n");

  sandbox.shell("echo '// harmless' >> kernels.cu; git add kernels.cu");
  sandbox.edit("churn.cuh", "tile = 16", "tile = 40");
  EXPECT_THAT(attempt("git commit -qm 'the spill is not staged'"), passes());
  EXPECT_THAT(attempt("git commit -qam all"), refusedWith(blocked));
  EXPECT_THAT(attempt("git commit -qm one churn.cuh"), refusedWith(blocked));
}

TEST_F(Hook, RenamesDeletionsAndTheFirstCommit) {
  installPlainHook();
  EXPECT_THAT(attempt("mkdir src; git mv kernels.cu 'src/new name.cu'; git mv churn.cuh src; git "
                      "commit -qm move"),
              passes());
  EXPECT_THAT(attempt("git checkout -q --orphan first; git commit -qm first"),
              refusedWith("the new kernel 'old' spills"));
  sandbox.edit("src/new name.cu", "churn<36>", "churn<8>");
  EXPECT_THAT(commitAll(), passes());
  EXPECT_EQ(attempt("git rm -qr src; git commit -qm delete"), "passed\n");
}

TEST_F(Hook, RunsNoCompilerWhenNothingOfCudaIsStaged) {
  sandbox.write("host.h", "int f();\n");
  sandbox.write("host.cpp", "#include \"host.h\"\n");
  sandbox.shell("git add -A");
  const Result result = sandbox.cuspill("hook --nvcc " + sandbox.wrapNvcc("touch ran"));
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out + result.err, "");
  EXPECT_FALSE(exists(sandbox.path("ran")));
}

TEST_F(Hook, UsesTheConfiguredBaselineAndNeverRewritesIt) {
  sandbox.write(".cuspill.yaml", "architectures: sm_90\nbaseline: kernels.yaml\n");
  ASSERT_EQ(sandbox.cuspill("baseline -o kernels.yaml").status, 0);
  sandbox.commit();
  installPlainHook();
  sandbox.edit("churn.cuh", "tile = 16", "tile = 40");
  EXPECT_THAT(commitAll(), AllOf(refusedWith(blocked), HasSubstr("'cuspill baseline'")));
  EXPECT_EQ(sandbox.shell("git status --porcelain"), "M  churn.cuh\n");
  ASSERT_EQ(sandbox.cuspill("baseline -o kernels.yaml").status, 0);
  EXPECT_THAT(attempt("git commit -qm 'the baseline is not staged'"), refusedWith(blocked));
  EXPECT_THAT(commitAll(), passes());
}

TEST_F(Hook, ABrokenFileIsRefusedAndItsMendingIsNot) {
  installPlainHook();
  sandbox.edit("kernels.cu", "churn<36>", "broken");
  EXPECT_THAT(commitAll(), refusedWith("cannot be measured"));
  sandbox.shell("git commit -qnm broken");
  sandbox.edit("kernels.cu", "broken", "churn<36>");
  EXPECT_THAT(commitAll(), AllOf(passes(), HasSubstr("cannot be compared")));
}

} // namespace
} // namespace cuspill::test
