// A regression is excused only by a mismatch that is true, and a report claims only what it
// compared.

#include "tests/gate/Repository.h"

namespace cuspill::test {

namespace {

using Excuses = Repository;

TEST_F(Excuses, AnotherLibrarysMacroIsNone) {
  sandbox.write("k.cuh", source("k", "TILE", "static") +
                             "static void go(float *d) { k<<<1, 32>>>(d, 1); }\n");
  sandbox.write("a.cu", "#define TILE 8\n#include \"k.cuh\"\nvoid a(float *d) { go(d); }\n");
  writeDatabase({"a.cu -Dliba_EXPORTS"});
  accept();
  sandbox.write("b.cu", "#define TILE 40\n#include \"k.cuh\"\nvoid b(float *d) { go(d); }\n");
  writeDatabase({"a.cu -Dliba_EXPORTS", "b.cu -Dlibb_EXPORTS"});
  EXPECT_THAT(statuses(), allBlock());
}

TEST_F(Excuses, AMacroIsOneOnlyForTheKernelsThatItChanges) {
  sandbox.write("a.cu", source("tiled", "TILE") + kernel("fixed", "8"));
  writeDatabase({"a.cu -DTILE=8 -DBUILD=1"});
  accept();
  writeDatabase({"a.cu -DTILE=8 -DBUILD=2"});
  EXPECT_THAT(baseline().err, Not(HasSubstr("other flags")));

  writeDatabase({"a.cu -DTILE=40 -DBUILD=2"});
  const Result excused = baseline();
  EXPECT_EQ(excused.status, 0);
  EXPECT_THAT(excused.finding("cuspill-regression")["message"].text(), HasSubstr("other flags"));
  sandbox.edit("a.cu", "churn<8>", "churn<40>");
  const Result blocked = baseline();
  EXPECT_EQ(blocked.status, 1);
  EXPECT_THAT(blocked.json()["findings"].the("level", "error")["kernels"].texts(),
              ElementsAre("fixed"));
}

TEST_F(Excuses, AFlagThatChangesNothingIsNone) {
  sandbox.write("a.cu", source("k", "8"));
  accept("-- --fmad=true");
  sandbox.write("a.cu", source("k", "40"));
  EXPECT_EQ(baseline("-- -std=c++17").status, 1);
}

TEST_F(Excuses, AChangedBuildScriptIsSaidNotToBeCompared) {
  sandbox.write("a.cu", source("k", "TILE"));
  sandbox.write("CMakeLists.txt", "add_definitions(-DTILE=8)\n");
  sandbox.commit();
  sandbox.edit("CMakeLists.txt", "8", "40");
  writeDatabase({"a.cu -DTILE=40"});
  EXPECT_THAT(
      against().err,
      HasSubstr(
          "CMakeLists.txt has changed since HEAD, but both sides are compiled with today's build"));
}

TEST_F(Excuses, OnMismatchErrorClosesThatDoor) {
  sandbox.write("a.cu", source("k", "TILE"));
  accept("-- -DTILE=8");
  EXPECT_EQ(baseline("-- -DTILE=40").status, 0);
  sandbox.write(".cuspill.yaml", "on-mismatch: error\n");
  const Result result = baseline("-- -DTILE=40");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, AllOf(HasSubstr("other flags"), Not(HasSubstr("not errors"))));
}

TEST_F(Excuses, FlagsInATrackedConfigurationAreTheCommitsDoing) {
  sandbox.write("a.cu", source("k", "TILE") + kernel("other", "8"));
  sandbox.write(".cuspill.yaml", "flags: -DTILE=8\n");
  accept();
  sandbox.write(".cuspill.yaml", "flags: -DTILE=40\n");
  EXPECT_THAT(statuses(), allBlock());
  sandbox.write(".cuspill.yaml", "flags: -DTILE=8 -DUNUSED_OPTION\n");
  EXPECT_THAT(statuses(), allPass());
  sandbox.edit("a.cu", "churn<8>", "churn<40>");
  EXPECT_THAT(statuses(), allBlock());
}

TEST_F(Excuses, TheCommitThatAddsTheFlagsThatASourceNeedsPasses) {
  sandbox.write("a.cu", source("k", "TILE"));
  sandbox.commit();
  sandbox.write(".cuspill.yaml", "flags: -DTILE=40\n");
  const Result result = hook();
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.json()["baseline"]["compared_kernels"].number(), 1);
}

TEST_F(Excuses, AVariableThatTakesAnothersPlaceInMemoryIsNewButARenamedOneIsNot) {
  options = "--arch sm_90";
  sandbox.write("a.cu", R"(__global__ void k(int *p, int n) {
    int a[16] = {}, b[16] = {};
    for (int i = 0; i < n; ++i) {
      a[p[i] & 15] += 3;
      b[3] += p[i] * 5;
    }
    p[0] = a[1] + a[2] + a[3];
    p[1] = b[1] + b[2] + b[3];
  })");
  accept();
  sandbox.shell(R"(sed -i 's/\ba\[/scaled[/g; s/\* 5/* 7/' a.cu)");
  EXPECT_THAT(statuses(), allPass());
  sandbox.edit("a.cu", "scaled[p[i] & 15]", "scaled[3]");
  sandbox.edit("a.cu", "b[3] +=", "b[p[i] & 15] +=");
  sandbox.shell(R"(sed -i 's/scaled/a/g' a.cu)");
  EXPECT_THAT(statuses(), allBlock());
  EXPECT_THAT(baseline().finding("cuspill-regression")["notes"].texts("message"),
              Contains("'b' is new in local memory: 64 bytes"));
}

TEST_F(Excuses, RecordingOneArchitectureAgainKeepsTheOthers) {
  options = "--measure-only";
  sandbox.write("a.cu", source("k", "8"));
  accept("--arch 80,90");
  sandbox.shell("git mv a.cu b.cu");
  sandbox.write("b.cu", replaceAll(source("k", "8"), "int n)", "int n, int unused)"));
  accept("--arch 90 -- -DOTHER");
  sandbox.edit("b.cu", "churn<8>", "churn<SIZE>");
  sandbox.write("b.cu",
                "#if __CUDA_ARCH__ == 800\n#define SIZE 40\n#else\n#define SIZE 8\n#endif\n" +
                    sandbox.read("b.cu"));
  const Result result = baseline("--arch 80,90");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(changesIn(result), ElementsAre("worse k"));
}

TEST_F(Excuses, TheClosingLineCountsWhatWasComparedAndNamesTheRest) {
  sandbox.write(".cuspill.yaml", "exclude: [vendor]\n");
  sandbox.write("vendor/v.cuh", "__global__ void vendored() {}\n");
  sandbox.write("a.cu", "#include \"vendor/v.cuh\"\n#include \"part.cu\"\n");
  sandbox.write("part.cu", source("k", "8"));
  sandbox.write("was.cu", "#error then\n");
  sandbox.write("is.cu", "");
  writeDatabase({"a.cu", "was.cu", "is.cu"});
  sandbox.commit();
  sandbox.write("was.cu", "");
  sandbox.write("is.cu", "#error now\n");
  sandbox.write("new.cu", source("unlisted", "40"));
  sandbox.edit("part.cu", "\n}", " // a comment\n}");
  EXPECT_THAT(omissionsIn(against("-p build")),
              ElementsAre("fails-now is.cu", "failed-before was.cu", "not-in-database new.cu",
                          "excluded a.cu"));
  const std::string arguments = "check -p build --against HEAD " + options;
  const std::string text = sandbox.cuspill(arguments).out;
  EXPECT_THAT(text, AllOf(HasSubstr("No compared kernel differs from HEAD."),
                          testing::EndsWith("compared 1 kernel in 1 source; not compared: is.cu "
                                            "(cannot be measured), was.cu (the old version "
                                            "cannot be measured), new.cu (not in the compile "
                                            "database), 'vendored' (excluded)\n")));
  EXPECT_THAT(sandbox.cuspill(arguments + " --format markdown").out,
              HasSubstr("**Not compared:** `is.cu`"));
  for (const char *shard : {"1", "2"})
    sandbox.cuspill(formatted("{0} --shard {1}/2 --format json -o ../{1}.json", arguments, shard));
  EXPECT_EQ(sandbox.cuspill("merge ../1.json ../2.json").out, text);
}

} // namespace

} // namespace cuspill::test
