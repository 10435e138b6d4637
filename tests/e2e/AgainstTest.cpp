#include "tests/e2e/Gate.h"

namespace cuspill::test {
namespace {

class Against : public Gate {
protected:
  Result against(const std::string &arguments = ".") const {
    return sandbox.check("--against HEAD " + arguments);
  }
};

TEST_F(Against, PointsAtTheChangedLineAndTouchesNothing) {
  sandbox.commit();
  sandbox.edit("fits.cu", "  d[1] = 1;\n",
               "  // a comment\n  d[1] = 1;\n  int bins[16] = {};\n  for (int i = 0; i < n; ++i) "
               "++bins[int(d[i])]; d[2] = bins[n];\n");
  sandbox.shell("echo staged > notes; git add notes; touch old.cu");
  const std::string before = sandbox.listing();
  const Result result = against(". --no-cache");
  EXPECT_EQ(sandbox.listing(), before);
  EXPECT_EQ(sandbox.shell("ls -A $TMPDIR"), "");
  const Json finding = regressionIn(result);
  EXPECT_EQ(finding["line"].number(), 5);
  EXPECT_THAT(finding["message"].text(), HasSubstr("stack 0 → 64 bytes"));
  EXPECT_THAT(finding["notes"].texts("message"),
              Contains("'bins' is new in local memory: 64 bytes"));
  EXPECT_THAT(changesIn(result), ElementsAre("worse fits"));
}

TEST_F(Against, AnUnchangedSourceIsCompiledOnce) {
  sandbox.commit();
  const std::string nvcc = sandbox.wrapNvcc(
      R"(case "$*" in *--dryrun*) ;; *-ptx*) echo once >> "$XDG_CACHE_HOME.log" ;; esac)");
  expectQuiet(against("old.cu --no-cache --nvcc " + nvcc));
  EXPECT_EQ(sandbox.shell(R"(cat "$XDG_CACHE_HOME.log")"), "once\n");
}

TEST_F(Against, ATightenedBoundFromASubfolderAndAnOlderRevision) {
  sandbox.commit();
  sandbox.edit("fits.cu", "(1024)", "(1024, 2)");
  sandbox.write("docs/note", "");
  sandbox.commit();
  expectQuiet(against());
  const Json finding = regressionIn(sandbox.check("../fits.cu --against HEAD~1", "docs"));
  EXPECT_EQ(finding["file"].text(), "fits.cu");
  EXPECT_THAT(finding["notes"].texts("message"),
              Contains(AllOf(HasSubstr("caps it at 32 registers"), HasSubstr("; the cap was 64"))));
}

TEST_F(Against, FollowsAMovedFileAndListsADeletedOne) {
  sandbox.commit();
  sandbox.shell("mv old.cu renamed.cu; rm fits.cu");
  expectQuiet(against("renamed.cu"));
  EXPECT_THAT(changesIn(against()), ElementsAre("removed fits"));
}

TEST_F(Against, BeforeTheFirstCommitEverythingIsNew) {
  sandbox.shell("git init -q .");
  EXPECT_THAT(regressionIn(against())["message"].text(), HasSubstr("the new kernel"));
}

TEST_F(Against, CopesWithGeneratedFilesAndReachesEveryIncluderOfAHeader) {
  sandbox.write(".gitignore", "build\n");
  sandbox.write("version.h.in", "#define VERSION 1\n");
  sandbox.write("fits.cu", "#include <version.h>\n" + sandbox.read("fits.cu"));
  sandbox.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
    project(sample CUDA)
    configure_file(version.h.in include/version.h)
    file(WRITE ${PROJECT_BINARY_DIR}/generated.cu "#include <churn.cuh>\n"
         "__global__ void __launch_bounds__(1024) generated(float *d, int n) { churn<tile>(d, n); }")
    add_library(sample fits.cu old.cu ${PROJECT_BINARY_DIR}/generated.cu)
    target_include_directories(sample PRIVATE . ${PROJECT_BINARY_DIR}/include))");
  sandbox.commit();
  sandbox.shell(
      R"(cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CUDA_COMPILER="$NVCC" )"
      "-DCMAKE_CUDA_ARCHITECTURES=90");
  expectQuiet(against("-p build"));
  sandbox.edit("churn.cuh", "tile = 48", "tile = 80");
  const std::string before = sandbox.listing();
  const Result result = against("churn.cuh -p build");
  EXPECT_EQ(sandbox.listing(), before);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(changesIn(result), ElementsAre("worse generated", "worse fits"));
}

TEST_F(Against, UsesEachRevisionsOwnSubmodule) {
  sandbox.shell("git init -q ../library; mv churn.cuh ../library; cd ../library; git add .; git "
                "commit -qm one");
  sandbox.shell(
      "git init -q .; git -c protocol.file.allow=always submodule -q add ../library library");
  sandbox.commit();
  sandbox.edit("library/churn.cuh", "tile = 48", "tile = 80");
  sandbox.shell("git -C library commit -qam two");
  // As in a hook.
  sandbox.environment["GIT_DIR"] = sandbox.path(".git");
  sandbox.environment["GIT_INDEX_FILE"] = sandbox.path(".git/index");
  const std::string before = sandbox.listing();
  const Result result = against("fits.cu old.cu -- -Ilibrary");
  EXPECT_EQ(sandbox.listing(), before);
  EXPECT_THAT(regressionIn(result)["kernels"].texts(), ElementsAre("fits"));
}

TEST_F(Against, ThePrePushHookStopsOnlyAPushThatIsWorse) {
  sandbox.commit();
  sandbox.shell("git init -q --bare ../remote; git remote add origin ../remote; git push -qu "
                "origin HEAD; cp '" +
                sourcePath("integration/git/pre-push") + "' .git/hooks");
  const std::string push = R"(PATH=$(dirname "$CUSPILL"):$PATH git push -q || echo refused)";
  sandbox.edit("fits.cu", "d[1] = 1", "d[1] = 2");
  sandbox.commit();
  EXPECT_THAT(sandbox.shell(push), Not(HasSubstr("refused")));
  sandbox.edit("churn.cuh", "tile = 48", "tile = 80");
  sandbox.commit();
  EXPECT_THAT(sandbox.shell(push), AllOf(HasSubstr("[cuspill-regression]"), HasSubstr("refused")));
}

TEST_F(Against, WhatCannotBeComparedIsTrouble) {
  EXPECT_THAT(against().err, HasSubstr("needs a git repository"));
  sandbox.edit("old.cu", "churn<96>", "broken");
  sandbox.commit();
  const Result unknown = sandbox.check(". --against no-such-branch");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("git knows no commit 'no-such-branch'"));
  sandbox.edit("old.cu", "broken", "churn<96>");
  const Result result = against();
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.json()["problems"].the("stage", "baseline")["message"].text(),
              HasSubstr("at HEAD"));
  EXPECT_THAT(result.checks(),
              AllOf(Contains("cuspill-register-spill"), Not(Contains("cuspill-regression"))));
}

TEST_F(Against, AnEditInAnExcludedHeaderStillFailsItsKernel) {
  sandbox.write(".cuspill.yaml", "architectures: sm_90\nexclude: churn.cuh\n");
  sandbox.commit();
  sandbox.edit("churn.cuh", "float held[N];",
               "float held[N], bins[16] = {}; for (int i = 0; i < rounds; ++i) "
               "++bins[int(data[i])]; data[2] = bins[rounds];");
  EXPECT_EQ(regressionIn(against("fits.cu"))["file"].text(), "churn.cuh");
}

TEST_F(Against, AUnityBuildIsComparedWithTheRevisionsOwnSources) {
  sandbox.write(".gitignore", "build\n");
  sandbox.write("build/unity.cu", "#include \"" + sandbox.path("fits.cu") + "\"\n");
  sandbox.write("build/compile_commands.json",
                R"([{"directory": ".", "file": "unity.cu", "command": "nvcc -c unity.cu"}])");
  sandbox.commit();
  sandbox.edit("fits.cu", "churn<tile>", "churn<80>");
  EXPECT_THAT(changesIn(against("-p build")), ElementsAre("worse fits"));

  sandbox.write("build/inner.h", sandbox.read("build/unity.cu"));
  sandbox.write("build/unity.cu", "#include \"inner.h\"\n");
  EXPECT_THAT(changesIn(against("-p build")), ElementsAre("worse fits"));
}

TEST_F(Against, AKernelThatMovesOutOfAFileThatStaysIsNotNew) {
  sandbox.commit();
  sandbox.write("moved.cu", sandbox.read("old.cu"));
  sandbox.write("old.cu", "__global__ void rest() {}\n");
  expectQuiet(against("moved.cu"));
}

TEST_F(Against, ThePartsOfASplitFileHaveOnePast) {
  sandbox.shell("tail -n +2 old.cu >> fits.cu; mv fits.cu both.cu; mv old.cu ..");
  sandbox.commit();
  sandbox.shell("head -n 5 both.cu > fits.cu; mv ../old.cu .; rm both.cu");
  const Result result = against();
  expectQuiet(result);
  EXPECT_THAT(changesIn(result), IsEmpty());
}

} // namespace
} // namespace cuspill::test
