// Which compiles a path stands for.

#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

TEST(Selection, AFolderOfHeadersReachesTheirIncludersElsewhere) {
  const Sandbox sandbox;
  sandbox.write("include/k.cuh", "template <int N> __global__ void k(int *p) { *p = N; }\n");
  sandbox.write("include/own.cu", "__global__ void own() {}\n");
  sandbox.write("src/a.cu", "#include \"../include/k.cuh\"\ntemplate __global__ void k<1>(int *);\n"
                            "__global__ void other() {}\n");
  EXPECT_THAT(sandbox.check("include --arch 90 --measure-only").json()["kernels"].texts("name"),
              UnorderedElementsAre("k<1>", "own"));
}

TEST(Selection, ALinkedFolderIsNotPassedOverInSilence) {
  const Sandbox sandbox;
  sandbox.write("src/a.cu", "__global__ void a() {}\n");
  sandbox.write("elsewhere/b.cu", "__global__ void b() {}\n");
  sandbox.shell("ln -s ../elsewhere src/link");
  EXPECT_THAT(sandbox.check("src --arch 90 --measure-only").err,
              HasSubstr("src/link is a link to a folder elsewhere"));
}

TEST(Selection, AClosedFolderIsNotPassedOverInSilence) {
  const Sandbox sandbox;
  sandbox.write("a.cu", "__global__ void a() {}\n");
  sandbox.write("closed/b.cu", "__global__ void b() {}\n");
  sandbox.shell("chmod 0 closed");
  EXPECT_THAT(sandbox.checkAsUser("--arch 90 --measure-only").err,
              HasSubstr("closed is not checked, because there is no permission"));
  const Result named = sandbox.checkAsUser("closed --arch 90");
  EXPECT_EQ(named.status, 2);
  EXPECT_THAT(named.err, HasSubstr("closed: there is no permission"));
  sandbox.shell("chmod u+rwx closed");
}

TEST(Selection, AProjectWithItsDatabaseAtTheTopIsTheRootFromAnyFolder) {
  const Sandbox sandbox;
  sandbox.write("top/src/a.cu", "__global__ void a() {}\n");
  sandbox.write(
      "top/compile_commands.json",
      R"([{"directory": ".", "file": "src/a.cu", "command": "nvcc -arch=sm_90 -c src/a.cu"}])");
  sandbox.shell("git init -q top; mkdir elsewhere");
  EXPECT_THAT(
      sandbox.check("-p ../top --measure-only", "elsewhere").json()["kernels"].texts("file"),
      ElementsAre("src/a.cu"));
}

TEST(Selection, ANewFileBorrowsItsNeighboursFlagsFromTheConfiguredBuild) {
  const Sandbox sandbox;
  sandbox.write(".cuspill.yaml", "build: out\n");
  sandbox.write("src/a.cu", "");
  sandbox.write("src/new.cu", "__global__ void k(int *p) { *p = VALUE; }\n");
  sandbox.write(
      "out/compile_commands.json",
      R"([{"directory": "..", "file": "src/a.cu", "command": "nvcc -DVALUE=1 -arch=sm_86 -c src/a.cu"}])");
  const Result result = sandbox.check("src/new.cu --measure-only");
  EXPECT_THAT(result.json()["kernels"][0]["targets"].texts("arch"), ElementsAre("sm_86"));
  EXPECT_THAT(result.err, HasSubstr("checked with the flags of src/a.cu"));
}

} // namespace
} // namespace cuspill::test
