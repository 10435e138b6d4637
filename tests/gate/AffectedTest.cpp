// Which compiles a change affects follows from what each one reads.

#include "tests/gate/Repository.h"

namespace cuspill::test {

namespace {

using Affected = Repository;

TEST_F(Affected, AnIncludedFileCountsWhateverItsExtension) {
  sandbox.write("tile.def", "#define TILE 8\n");
  sandbox.write("impl.tpp", kernel("t", "8"));
  sandbox.write("a.cu",
                "#include \"tile.def\"\n" + source("k", "TILE") + "#include \"impl.tpp\"\n");
  accept();
  sandbox.write("tile.def", "#define TILE 40\n");
  EXPECT_THAT(statuses(), allBlock());
  EXPECT_THAT(changesIn(against("tile.def")), ElementsAre("worse k"));
  sandbox.shell("git reset -q --hard");
  sandbox.write("impl.tpp", kernel("t", "40"));
  EXPECT_THAT(changesIn(hook()), ElementsAre("worse t"));
}

TEST_F(Affected, ADeletedHeaderUncoversAnother) {
  sandbox.write("first/tile.h", "#define TILE 8\n");
  sandbox.write("second/tile.h", "#define TILE 40\n");
  sandbox.write("a.cu", "#include <tile.h>\n" + source("k", "TILE"));
  accept("-- -Ifirst -Isecond");
  sandbox.shell("rm first/tile.h");
  EXPECT_THAT(statuses("-- -Ifirst -Isecond"), allBlock());
}

TEST_F(Affected, AHeaderThatIsOnlyProbedOrThatAMacroNames) {
  sandbox.write("sizes/small.txt", "#define SMALL 8\n");
  sandbox.write(
      "a.cu",
      "#define SIZES \"sizes/small.txt\"\n#include SIZES\n"
      "#if __has_include(\"large.flag\")\n#define TILE 40\n#else\n#define TILE SMALL\n#endif\n" +
          source("k", "TILE"));
  accept();
  sandbox.write("large.flag", "");
  EXPECT_THAT(statuses(), allBlock());
  sandbox.shell("git reset -q --hard");
  sandbox.write("sizes/small.txt", "#define SMALL 40\n");
  EXPECT_THAT(statuses(), allBlock());
}

TEST_F(Affected, AHeaderThatOnlyTheToolkitsHeadersInclude) {
  sandbox.write("compat/stddef.h", "#include_next <stddef.h>\n#define TILE 8\n");
  sandbox.write("a.cu", "#ifndef TILE\n#define TILE 40\n#endif\n" + source("k", "TILE"));

  accept("-- -Icompat");
  sandbox.edit("compat/stddef.h", "TILE 8", "TILE 38");
  EXPECT_THAT(statuses("-- -Icompat"), allBlock());
}

TEST_F(Affected, ALinkThatNowLeadsToAnotherFolder) {
  sandbox.write("v1/tile.h", "#define TILE 8\n");
  sandbox.write("v2/tile.h", "#define TILE 40\n");
  sandbox.write("a.cu", "#include <tile.h>\n" + source("k", "TILE"));
  sandbox.shell("ln -s v1 current");
  accept("-- -Icurrent");
  sandbox.shell("ln -sfn v2 current");
  EXPECT_THAT(statuses("-- -Icurrent"), allBlock());
}

TEST_F(Affected, ACalleeInAnotherFileReachesTheKernelsThatLinkToIt) {
  sandbox.write("a.cu", "__device__ float f(const float *g, int n);\n"
                        "__global__ void k(float *g, int n) { g[threadIdx.x] = f(g, n); }\n");
  sandbox.write("b.cu", "__device__ float f(const float *g, int n) { return g[n]; }\n");
  sandbox.write("c.cu", "__global__ void unrelated() {}\n");
  writeDatabase({"a.cu -rdc=true", "b.cu -rdc=true", "c.cu -rdc=true"});
  accept();
  sandbox.edit("b.cu", "return g[n];",
               "float a[64]; for (int i = 0; i < 64; ++i) a[i] = g[i] * i; return a[n & 63];");
  EXPECT_THAT(statuses(), allBlock());
  const Result named = against("b.cu -p build");
  EXPECT_THAT(changesIn(named), ElementsAre("worse k"));
  EXPECT_THAT(named.json()["kernels"].texts("name"), ElementsAre("k"));
}

TEST_F(Affected, OnlyTheSourcesThatALinkMayNeedAreCompiled) {
  sandbox.write("shared.cuh",
                "inline __device__ __noinline__ int twice(int n) { return 2 * n; }\n");
  sandbox.write("app.cu", "#include \"shared.cuh\"\n__device__ int helper(int);\n"
                          "__global__ void k(int *p) { *p = helper(twice(1)); }\n");
  sandbox.write("helper.cu", "__device__ int helper(int n) { return n + 1; }\n");
  sandbox.write("other.cu",
                "#include \"shared.cuh\"\n__global__ void o(int *p) { *p = twice(*p); }\n");
  writeDatabase({"app.cu -rdc=true", "helper.cu -rdc=true", "other.cu -rdc=true"});
  sandbox.commit();
  sandbox.edit("app.cu", "(1)", "(*p)");
  const Result result = hook("--verbose");
  EXPECT_EQ(result.target("k")["stage"].text(), "final");
  EXPECT_THAT(result.err, AllOf(HasSubstr("compiling helper.cu"), Not(HasSubstr("other.cu"))));

  // A definition whose name is not in its source is still found.
  sandbox.shell("mv helper.cu impl.inc; echo '#include \"impl.inc\"' > helper.cu");
  EXPECT_EQ(sandbox.check("app.cu " + options).target("k")["stage"].text(), "final");
}

TEST_F(Affected, AFunctionPointerReachesTheKernelsOfItsBuildTarget) {
  sandbox.write("table.cu", "static __device__ int f(int n) { return n + 1; }\n"
                            "__device__ int (*entry)(int) = f;\n");
  sandbox.write("k.cu", "__global__ void k(int (**call)(int), int *p) { *p = (*call)(*p); }\n");
  writeDatabase({"table.cu -rdc=true", "k.cu -rdc=true"});
  sandbox.commit();
  sandbox.edit("table.cu", "n + 1", "n * n");
  EXPECT_THAT(hook().json()["kernels"].texts("name"), ElementsAre("k"));
}

TEST_F(Affected, ABuildInASubfolderKeepsItsFlagsWhateverElseIsStaged) {
  sandbox.write("app/util.h", "#define SCALE 1\n");
  sandbox.write("gpu/a.cu", "#include \"../app/util.h\"\n#ifndef TILE\n#define TILE 4\n#endif\n" +
                                source("k", "TILE * SCALE"));
  sandbox.shell("mv churn.cuh gpu");
  writeDatabase({"gpu/a.cu -DTILE=14"}, "gpu/build");
  accept();
  sandbox.write("app/util.h", "#define SCALE 3\n");
  EXPECT_THAT(statuses(), allBlock());
}

TEST_F(Affected, AnOptionsFileOfNvccsOrOfPtxass) {
  sandbox.write(
      "a.cu",
      "#include \"churn.cuh\"\n__global__ void k(float *d, int n) { churn<TILE>(d, n); }\n");
  sandbox.write("nvcc.opts", "-DTILE=8\n");
  sandbox.write("ptxas.opts", "-maxrregcount=48\n");
  writeDatabase({"a.cu --options-file ../nvcc.opts -Xptxas --options-file,../ptxas.opts"});
  accept();
  sandbox.write("nvcc.opts", "-DTILE=60\n");
  EXPECT_THAT(statuses(), allBlock());
  sandbox.write("ptxas.opts", "-maxrregcount=128\n");
  EXPECT_THAT(statuses(), allPass());
}

TEST_F(Affected, OnlyWhatIsStagedCounts) {
  sandbox.write("tile.h", "#define TILE 8\n");
  sandbox.write("a.cu", "#include \"tile.h\"\n" + source("k", "TILE"));
  sandbox.commit();
  sandbox.write("tile.h", "#define TILE 40\n");
  sandbox.shell("git add tile.h");
  sandbox.write("a.cu", "// The work tree no longer includes the header.\n");
  EXPECT_EQ(sandbox.cuspill("hook " + options).status, 1);
}

TEST_F(Affected, AFileThatIsOnlyInTheWorkTreeIsNoPartOfTheCommit) {
  sandbox.write("tile.h", "#define TILE 8\n");
  sandbox.write("include/tile.h", "#define TILE 40\n");
  sandbox.write("a.cu", "#include \"tile.h\"\n" + source("k", "TILE"));
  sandbox.commit();
  const std::string command = "hook " + options + " -- -Iinclude";
  sandbox.shell("git rm -q --cached tile.h");
  EXPECT_EQ(sandbox.cuspill(command).status, 1);
  sandbox.shell("git commit -qm remove; echo '#define TILE 60' > tile.h; echo '// a comment' >> "
                "a.cu; git add a.cu");
  EXPECT_EQ(sandbox.cuspill(command).status, 0);
}

TEST_F(Affected, NoCompilerRunsForAFileThatIsOnlyTouchedOrHasAnUnstagedEdit) {
  sandbox.write("a.cu", source("k", "8"));
  sandbox.write("b.cu", source("l", "8"));
  sandbox.commit();
  sandbox.shell("touch -d yesterday a.cu churn.cuh; echo '// edited' >> b.cu; echo text > "
                "notes.txt; git add notes.txt");
  const Result result = sandbox.cuspill("hook --nvcc " + sandbox.wrapNvcc("touch ran"));
  EXPECT_EQ(result.out + result.err, "");
  EXPECT_FALSE(exists(sandbox.path("ran")));
}

TEST_F(Affected, TheCacheSeesAHeaderThatAppearsOnAPathVariable) {
  sandbox.write("second/tile.h", "#define TILE 8\n");
  sandbox.write("a.cu", "#include <tile.h>\n" + source("k", "TILE"));
  for (const char *variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    sandbox.shell("rm -rf first; sleep 0.1");
    sandbox.environment[variable] = sandbox.path("first") + ":" + sandbox.path("second");
    EXPECT_THAT(sandbox.check("a.cu --arch 90").checks(), IsEmpty());
    sandbox.write("first/tile.h", "#define TILE 40\n");
    EXPECT_THAT(sandbox.check("a.cu --arch 90 --measure-only").checks(),
                Contains("cuspill-register-spill"));
    EXPECT_THAT(sandbox.check("a.cu --arch 90 --estimate-only").checks(),
                Contains("cuspill-register-spill"));
    sandbox.environment.erase(variable);
  }
}

class Merge : public Repository {
protected:
  /// Makes one edit on a branch and another on main, and merges them under the hook.
  ProcessOutput merge(StringRef onBranch, StringRef onMain) {
    sandbox.write(".cuspill.yaml", "architectures: sm_90\n");
    sandbox.write("tile.h", "#define TILE 4\n");
    sandbox.write("a.cu", "#include \"tile.h\"\n" + source("k", "TILE * 1"));
    sandbox.commit();
    sandbox.shell(
        formatted("git checkout -qb side; {0}; git commit -qam side; git checkout -q main; {1}; "
                  "git commit -qam main; cp '{2}' .git/hooks/pre-merge-commit",
                  onBranch, onMain, sourcePath("integration/git/pre-commit")));
    return runIn(sandbox, {"git", "merge", "--no-edit", "side"});
  }
};

TEST_F(Merge, TwoHarmlessChangesThatSpillTogetherAreBlocked) {
  const ProcessOutput merged = merge("sed -i s/4/14/ tile.h", "sed -i 's/TILE . 1/TILE * 3/' a.cu");
  EXPECT_NE(merged.status, 0);
  EXPECT_THAT(merged.out + merged.err, HasSubstr("'k' is worse"));
  EXPECT_EQ(hook().status, 1); // Now git has written MERGE_HEAD.
}

TEST_F(Merge, ASpillThatTheOtherBranchHasAcceptedIsNot) {
  const ProcessOutput merged = merge("sed -i s/4/40/ tile.h", "echo '// a comment' >> a.cu");
  EXPECT_EQ(merged.status, 0) << merged.out << merged.err;
  EXPECT_THAT(merged.out + merged.err, HasSubstr("compared 1 kernel in 1 source"));
}

} // namespace

} // namespace cuspill::test
